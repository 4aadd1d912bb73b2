package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/spf13/cobra"

	"github.com/ccpatch/ccpatch/internal/render"
	"github.com/ccpatch/ccpatch/registry"
	"github.com/ccpatch/ccpatch/sandbox"
)

func newSandboxCommand(a *app) *cobra.Command {
	var (
		listen  string
		empty   bool
		options sandbox.Options
	)
	cmd := &cobra.Command{
		Use:   "sandbox",
		Short: "Serve a local Cloud Control, with an example account",
		Long: `Sandbox serves Cloud Control, DescribeType and the EC2, Auto Scaling, EKS and Batch calls that
cc-patch makes, on one loopback address, until it is interrupted. It prints that address on standard
output. With --schemas it serves any resource type. It is a model of AWS, not AWS.`,
		Example: `  cc-patch sandbox --listen 127.0.0.1:4590 &
  AWS_ACCESS_KEY_ID=test AWS_SECRET_ACCESS_KEY=test cc-patch refs web --region us-east-1 --endpoint-url http://127.0.0.1:4590`,
		Args:              arguments(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	flags := cmd.Flags()
	flags.StringVar(&listen, "listen", "127.0.0.1:0", "loopback `ADDRESS` to serve on; port 0 is any that is free")
	flags.BoolVar(&empty, "empty", false, "start without the example account")
	flags.StringVar(&options.Backend, "backend", "", "use the server at this `URL`, such as moto, as EC2 and Auto Scaling")
	flags.DurationVar(&options.Duration, "duration", 0, "how long each Cloud Control operation takes")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		options.Example = !empty
		url, err := a.serveSandbox(cmd.Context(), listen, options)
		if err != nil {
			return err
		}
		a.out.Line(render.Plain, "%s", url)
		a.log.Line(render.Faint, "The sandbox takes any credentials. Use it with --endpoint-url or AWS_ENDPOINT_URL; stop it with Ctrl-C.")
		<-cmd.Context().Done()
		return nil
	}
	return cmd
}

// sandboxConfig starts the example account in this process, and returns settings that reach it over HTTP.
func (a *app) sandboxConfig(ctx context.Context) (aws.Config, error) {
	options := sandbox.Options{Example: true}
	url, err := a.serveSandbox(ctx, "127.0.0.1:0", options)
	return aws.Config{
		Region: cmp.Or(a.region, "us-east-1"), BaseEndpoint: &url,
		Credentials: credentials.NewStaticCredentialsProvider("sandbox", "sandbox", ""),
	}, err
}

// serveSandbox serves a sandbox until the command ends, and returns its URL.
func (a *app) serveSandbox(ctx context.Context, address string, options sandbox.Options) (string, error) {
	host, _, err := net.SplitHostPort(address)
	if err != nil || host != "localhost" && !net.ParseIP(host).IsLoopback() {
		return "", fmt.Errorf("the sandbox checks no credentials, so it serves only on a loopback address such as 127.0.0.1:4590, not %s", address)
	}
	if options.Region = a.region; a.schemasPath != "" {
		local := registry.New(aws.Config{}, registry.Options{Path: a.schemasPath})
		options.Schemas = func(typeName string) ([]byte, error) {
			data, err := local.Document(ctx, typeName)
			if errors.Is(err, registry.ErrUnknownType) {
				err = fs.ErrNotExist
			}
			return data, err
		}
		if _, err := options.Schemas(sandbox.TemplateType); err != nil && err != fs.ErrNotExist { //nolint:errorlint // A missing --schemas file is an error.
			return "", err
		}
	}
	options.OnEffect = func(effect sandbox.Effect) { a.log.Line(render.Plain, "In the sandbox, %s", effect) }
	handler, err := sandbox.New(options)
	if err != nil {
		return "", err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return "", err
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }()
	a.closers = append(a.closers, func() { _ = server.Close() })
	return "http://" + listener.Addr().String(), nil
}
