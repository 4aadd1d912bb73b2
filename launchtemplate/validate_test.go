package launchtemplate

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ccpatch/ccpatch/internal/document"
)

func TestBrokenData(t *testing.T) {
	parse := func(members string) document.Value {
		data, err := document.ParseString("{" + strings.ReplaceAll(members, "'", `"`) + "}")
		if err != nil {
			t.Fatal(err)
		}
		return document.NewObject().WithAt(dataPath, data)
	}
	for _, test := range []struct{ before, after, want string }{
		{after: `'ImageId':''`, want: "broken-template /ImageId"},
		{after: `'ImageId':'None'`, want: "broken-template /ImageId"},
		{after: `'ImageId':'ami-0123456789abcdef0\n'`, want: "broken-template /ImageId"},
		{after: `'ImageId':'resolve:ssm:/golden/web:3'`},
		{after: `'SecurityGroupIds':['sg-1',''],'InstanceType':' '`, want: "broken-template /InstanceType; broken-template /SecurityGroupIds/1"},
		{after: `'MetadataOptions':{'HttpTokens':'requird'}`, want: "unlisted-value /MetadataOptions/HttpTokens"},
		{after: `'MetadataOptions':{'HttpPutResponseHopLimit':0}`, want: "broken-template /MetadataOptions/HttpPutResponseHopLimit"},
		{after: `'InstanceType':'m7i.larg'`, want: "unlisted-value /InstanceType"},
		{after: `'InstanceType':'z99.allowed'`},
		{after: `'BlockDeviceMappings':[{'Ebs':{'VolumeSize':1}}]`, want: "broken-template /BlockDeviceMappings/0"},
		{after: `'BlockDeviceMappings':[{'DeviceName':'a','VirtualName':'ephemeral0','Ebs':{}}]`, want: "broken-template /BlockDeviceMappings/0/Ebs"},
		{after: `'BlockDeviceMappings':[{'DeviceName':'a','NoDevice':''},{'DeviceName':'a'}]`, want: "broken-template /BlockDeviceMappings/1/DeviceName"},
		{after: `'TagSpecifications':[{'Tags':[{'Key':'a','Value':''}]}]`, want: "broken-template /TagSpecifications/0"},
		{after: `'BlockDeviceMappings':[null,{'DeviceName':null}],'TagSpecifications':[{'ResourceType':null}],'ImageId':null`},
		{after: `'UserData':'#!/bin/sh'`, want: "broken-template /UserData"},
		{after: `'UserData':'` + strings.Repeat("AAAA", maxUserData/3+1) + `'`, want: "broken-template /UserData"},
		{after: `'UserData':'IyEv\nYmlu'`},
		{after: `'SecurityGroupIds':['sg-1'],'NetworkInterfaces':[{'DeviceIndex':0}]`, want: "broken-template /SecurityGroupIds"},
		{after: `'InstanceType':'t3.micro','InstanceRequirements':{}`, want: "broken-template /InstanceRequirements"},
		{before: `'InstanceType':'z99.new','BlockDeviceMappings':[{}]`, after: `'InstanceType':'z99.new','BlockDeviceMappings':[{'DeviceName':'a'},{}]`},
		{before: `'InstanceType':'z99.new','BlockDeviceMappings':[{}]`, after: `'InstanceType':'z99.newer','BlockDeviceMappings':[{},{}]`,
			want: "unlisted-value /InstanceType; broken-template /BlockDeviceMappings/1"},
	} {
		var got []string
		for _, finding := range checkData(parse(test.before), parse(test.after), []string{"z99.allowed"}, false) {
			got = append(got, finding.Code+" "+strings.TrimPrefix(finding.Path, dataPath.String()))
		}
		if strings.Join(got, "; ") != test.want {
			t.Errorf("%.100s:\n got %s\nwant %s", test.after, strings.Join(got, "; "), test.want)
		}
	}
}

func TestEveryEnumerationOfTheSDKIsChecked(t *testing.T) {
	var walk func(place document.Path, kind reflect.Type)
	walk = func(place document.Path, kind reflect.Type) {
		_, isEnumeration := kind.MethodByName("Values")
		switch {
		case isEnumeration:
			first := reflect.Zero(kind).MethodByName("Values").Call(nil)[0].Index(0).String()
			if !slices.ContainsFunc(enumerations(), func(e enumeration) bool { return slices.Equal(e.place, place) && e.values[0] == first }) {
				t.Errorf("%s is not checked against %s", place, kind)
			}
		case kind.Kind() == reflect.Pointer:
			walk(place, kind.Elem())
		case kind.Kind() == reflect.Slice:
			walk(place.Child(document.Wildcard), kind.Elem())
		case kind.Kind() == reflect.Struct:
			for i := range kind.NumField() {
				if field := kind.Field(i); field.IsExported() {
					walk(place.Child(field.Name), field.Type)
				}
			}
		}
	}
	walk(nil, reflect.TypeFor[types.RequestLaunchTemplateData]())
}
