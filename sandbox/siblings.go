package sandbox

import (
	"fmt"
	"strings"
)

// shows is the behavior of a service that returns a write-only value under another name. show writes that name into a model.
func shows(show func(model object)) behavior {
	return behavior{
		create: func(_ *control, model object) error {
			show(model)
			return nil
		},
		update: func(u *serviceUpdate) error {
			show(u.desired)
			return nil
		},
	}
}

// showDefinition writes a state machine's definition as text, with its substitutions made.
func showDefinition(machine object) {
	definition := text(machine, "DefinitionString")
	if machine["Definition"] != nil {
		definition = string(encodeJSON(machine["Definition"]))
	}
	var pairs []string
	for name, value := range objectAt(machine, "DefinitionSubstitutions") {
		pairs = append(pairs, "${"+name+"}", fmt.Sprint(value))
	}
	// One substitution may hold another.
	if replacer := strings.NewReplacer(pairs...); definition != "" {
		machine["DefinitionString"] = replacer.Replace(replacer.Replace(definition))
	}
}

// showWarmThroughput lets a stream reach its target at once.
func showWarmThroughput(stream object) {
	if target := stream["WarmThroughputMiBps"]; target != nil {
		stream["WarmThroughputObject"] = object{"TargetMiBps": target, "CurrentMiBps": target}
	}
}

func showEncryptionSupport(gateway object) {
	states := object{"enable": "enabled", "disable": "disabled"}
	copyPresent(gateway, "EncryptionSupportState", states[text(gateway, "EncryptionSupport")])
}

func showHostnameType(networkInterface object) {
	if kind := networkInterface["PublicIpDnsHostnameTypeSpecification"]; kind != nil {
		pointer{"PublicIpDnsNameOptions", "DnsHostnameType"}.set(networkInterface, kind)
	}
}

// showActivation lets a GuardDuty list become active or inactive at once.
func showActivation(list object) {
	if activate, isGiven := list["Activate"].(bool); isGiven {
		list["Status"] = map[bool]string{true: "ACTIVE", false: "INACTIVE"}[activate]
	}
}
