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
		Short: "Serve a local imitation of Cloud Control, with an example account",
		Long: `Sandbox starts a local server that imitates AWS, so that you can try cc-patch and other tools without
an account. It answers Cloud Control, CloudFormation's DescribeType, and the calls that cc-patch makes
to EC2, Auto Scaling and a few other services. It prints its address on standard output, and runs until
you interrupt it.

It has schemas for a few resource types, and serves any type whose schema you give with --schemas.
It is built from AWS's documentation, so a result here does not prove what AWS will do.`,
		Example: `  cc-patch sandbox --listen 127.0.0.1:4590 &
  AWS_ACCESS_KEY_ID=test AWS_SECRET_ACCESS_KEY=test cc-patch refs web --region us-east-1 --endpoint-url http://127.0.0.1:4590`,
		Args:              arguments(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	flags := cmd.Flags()
	flags.StringVar(&listen, "listen", "127.0.0.1:0", "serve on this loopback `ADDRESS`; port 0 picks a free port")
	flags.BoolVar(&empty, "empty", false, "start without the example account")
	flags.StringVar(&options.Backend, "backend", "", "pass EC2 and Auto Scaling calls on to the emulator at this `URL`, such as moto")
	flags.DurationVar(&options.Duration, "duration", 0, "make each Cloud Control operation take this `DURATION`")
	flags.IntVar(&options.Bucket, "bucket", 0, "throttle each action after a burst of `N` calls; 0 means no limit")
	flags.Float64Var(&options.Refill, "refill", 20, "with --bucket, allow each action `N` more calls a second")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if flags.Changed("refill") && !flags.Changed("bucket") {
			return errors.New("--refill needs --bucket")
		}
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
	isLoopback := host == "localhost" || net.ParseIP(host).IsLoopback()
	if err != nil || !isLoopback {
		return "", fmt.Errorf("the sandbox checks no credentials, so it serves only on a loopback address such as 127.0.0.1:4590, not %s", address)
	}
	options.Region = a.region
	if a.schemasPath != "" {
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
