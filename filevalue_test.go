package ccpatch_test

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/ccpatch/ccpatch"
)

const userDataSchema = `{"typeName": "AWS::EC2::LaunchTemplate", "properties": {"LaunchTemplateData": {"type": "object", "properties": {
	"UserData": {"type": "string"}, "ImageId": {"type": "string"}}}}}`

func TestFileEdit(t *testing.T) {
	const userData, image, script = "LaunchTemplateData.UserData", "LaunchTemplateData.ImageId", "#!/bin/sh\nreboot\n"
	const multipart = "Content-Type: multipart/mixed; boundary=B\nMIME-Version: 1.0\n\n--B\nContent-Type: text/x-shellscript\n\n" + script + "--B--\n"
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	template := must(ccpatch.ParseSchema([]byte(userDataSchema)))
	for _, test := range []struct{ name, path, contents, want, wantError string }{
		{name: "a script", path: userData, contents: script, want: encode(script)},
		{name: "a script saved on Windows", path: userData, contents: "#!/bin/sh\r\nreboot\r\n", want: encode(script)},
		{name: "a script whose lines end in CR", path: userData, contents: "#!/bin/sh\rreboot\r", want: encode(script)},
		{name: "a script for Windows", path: userData, contents: "<script>\r\ndir\r\n</script>", want: encode("<script>\r\ndir\r\n</script>")},
		{name: "multipart", path: userData, contents: strings.ReplaceAll(multipart, "\n", "\r\n"), want: encode(multipart)},
		{name: "gzip", path: userData, contents: "\x1f\x8b\x08\x00\r\n", want: encode("\x1f\x8b\x08\x00\r\n")},
		{name: "base64", path: userData, contents: encode(script) + "\n", wantError: "a second time"},
		{name: "empty", path: userData, contents: "\n", wantError: "is empty"},
		{name: "one line", path: image, contents: "ami-1\r\n", want: "ami-1"},
		{name: "several lines", path: image, contents: "a\nb\n", want: "a\nb\n"},
		{name: "binary", path: image, contents: "\xff\x00", wantError: "is not text"},
	} {
		edit, err := template.FileEdit(test.path, []byte(test.contents))
		if edit.Value != test.want || !strings.Contains(fmt.Sprint(err), cmp.Or(test.wantError, "<nil>")) {
			t.Errorf("%s: got %q, %v", test.name, edit.Value, err)
		}
	}
	if text, isText := template.PlainText("/LaunchTemplateData/UserData", []byte(`"`+encode(script)+`"`)); text != script || !isText {
		t.Errorf("the plain text is %q", text)
	}
}

func TestUserDataIsMatchedAsText(t *testing.T) {
	filter := must(newFilter(must(ccpatch.ParseSchema([]byte(userDataSchema))), "LaunchTemplateData.UserData=*reboot*"))
	if !must(filter.Match(object(`'LaunchTemplateData':{'UserData':'IyEvYmluL3NoCnJlYm9vdAo='}`), ccpatch.Hydration{})).Holds {
		t.Error("the script's text does not match")
	}
}
