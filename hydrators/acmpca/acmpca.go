// Package acmpca rebuilds the write-only values of private certificate authorities and their activations.
package acmpca

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/acmpca"
	"github.com/aws/aws-sdk-go-v2/service/acmpca/schemas"
	"github.com/aws/smithy-go/transport/http/protocol/awsjson"

	"github.com/ccpatch/ccpatch/hydrators"
)

// New returns the package's hydrators.
func New(cfg aws.Config) *hydrators.Set {
	client := hydrators.Client(cfg, newClient)
	return hydrators.New(hydrators.Read{
		Type:    "AWS::ACMPCA::CertificateAuthority",
		Paths:   []string{"/RevocationConfiguration"},
		Actions: []string{"acm-pca:DescribeCertificateAuthority"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			out, err := client().DescribeCertificateAuthority(ctx, &acmpca.DescribeCertificateAuthorityInput{CertificateAuthorityArn: r.ID("Arn")})
			if err != nil {
				return nil, err
			}
			return hydrators.Present(out.CertificateAuthority, "certificate authority")
		},
	}, hydrators.Read{
		Type:    "AWS::ACMPCA::CertificateAuthorityActivation",
		Paths:   []string{"/Certificate", "/CertificateChain"},
		Actions: []string{"acm-pca:GetCertificateAuthorityCertificate"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			out, err := client().GetCertificateAuthorityCertificate(ctx, &acmpca.GetCertificateAuthorityCertificateInput{
				CertificateAuthorityArn: r.ID("CertificateAuthorityArn"),
			})
			if err != nil {
				return nil, err
			}
			_, err = hydrators.Present(out.Certificate, "certificate")
			return out, err
		},
	})
}

// newClient speaks the service's JSON protocol. The SDK prefers CBOR, whose replies are not checked for newer settings.
func newClient(cfg aws.Config, options ...func(*acmpca.Options)) *acmpca.Client {
	return acmpca.NewFromConfig(cfg, append(options, func(o *acmpca.Options) { o.Protocol = awsjson.New11(schemas.ACMPrivateCA) })...)
}
