package userdata

import (
	"io"
	"mime/multipart"
	"strings"
	"testing"
)

const document = `Content-Type: multipart/mixed;
 boundary="//"
MIME-Version: 1.0

--//
Content-Type: text/cloud-config; charset="us-ascii"

#cloud-config
packages: [jq]

--//
Content-Type: multipart/mixed; boundary=inner

--inner
Content-Type: text/x-shellscript
Content-Transfer-Encoding: binary

#!/bin/sh
reboot
--inner--
--//
Content-Type: application/x-gzip
Content-Transfer-Encoding: base64

H4sIAA0K
DQo=
--//

a part without headers
--//
%s--//--
`

func withCRs(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

func TestAMultipartFileGivesWhatTheCleanFileDoes(t *testing.T) {
	whole := strings.Replace(document, "%s", "Content-Type: application/node.eks.aws\n\nkind: NodeConfig\n", 1)
	for _, clean := range []string{
		whole, "\n" + whole, "From nobody Mon Jan  4 00:00:00 2027\n" + whole, strings.TrimSuffix(whole, "\n"), strings.TrimSuffix(whole, "--//--\n"),
		strings.ReplaceAll(whole, "Content-Type", "content-type"), "MIME-Version: 1.0\nContent-Type: text/x-shellscript\n\n#!/bin/sh\nreboot\n",
	} {
		mixed := strings.ReplaceAll(clean, "reboot\n", "reboot\r\n")
		for _, saved := range []string{clean, withCRs(clean), mixed, strings.ReplaceAll(clean, "\n", "\r")} {
			if got := WithUnixLineEnds(saved); got != clean {
				t.Errorf("%q gives %q", saved, got)
			}
		}
	}
}

func TestBinaryAndWindowsPartsKeepTheirBytes(t *testing.T) {
	for _, c := range []struct{ headers, body string }{
		{"Content-Type: application/x-gzip\n", "\x1f\x8b\x08\x00\r\n\r\n\x01"},
		{"Content-Type: application/x-gzip\n", "\x1f\x8b\x08\x00\r\n\r"},
		{"Content-Type: application/octet-stream\nContent-Transfer-Encoding: BINARY\n", "a\r\nb\r\n"},
		{"Content-Type: text/plain\n", "<script>\r\ndir\r\n</script>"},
	} {
		before, after, _ := strings.Cut(document, "%s")
		before, after = before+c.headers+"\n", "\n"+after
		for _, saved := range []string{before + c.body + after, withCRs(before) + c.body + withCRs(after)} {
			got := WithUnixLineEnds(saved)
			if !strings.HasPrefix(got, before+c.body) || strings.Contains(strings.TrimPrefix(got, before+c.body+"\r"), "--\r") {
				t.Errorf("%q gives %q", saved, got)
			}
			if !strings.HasSuffix(c.body, "\r") && lastPart(t, got) != c.body {
				t.Errorf("%q is read as %q", c.body, lastPart(t, got))
			}
		}
	}
}

func lastPart(t *testing.T, text string) (last string) {
	t.Helper()
	for parts := multipart.NewReader(strings.NewReader(text), "//"); ; {
		part, err := parts.NextRawPart()
		if err != nil {
			return last
		}
		body, _ := io.ReadAll(part)
		last = string(body)
	}
}

func TestOtherDataStaysAsItIs(t *testing.T) {
	for _, data := range []string{"version: 1.0\r\n\r\ntasks: []\r\n", "\r\n\r\n<powershell>\r\n</powershell>", "a\rb", "#\x00\r\n"} {
		if got := WithUnixLineEnds(data); got != data {
			t.Errorf("%q gives %q", data, got)
		}
	}
}
