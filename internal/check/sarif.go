package check

import (
	"crypto/sha256"
	"encoding/hex"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/render"
)

// SARIF is a report in the Static Analysis Results Interchange Format, version 2.1.0.
type SARIF struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name    string      `json:"name"`
			Version string      `json:"version,omitempty"`
			Rules   []sarifRule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	Invocations [1]struct {
		Successful    bool                `json:"executionSuccessful"`
		Notifications []sarifNotification `json:"toolExecutionNotifications,omitempty"`
	} `json:"invocations"`
	Results []sarifResult `json:"results"`
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifRule struct {
	ID          string    `json:"id"`
	Description sarifText `json:"shortDescription"`
}

type sarifNotification struct {
	Level   string    `json:"level"`
	Message sarifText `json:"message"`
}

type sarifResult struct {
	RuleID string `json:"ruleId"`
	sarifNotification
	Locations [1]struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine int `json:"startLine"`
			} `json:"region"`
		} `json:"physicalLocation"`
		Logical []sarifResource `json:"logicalLocations,omitempty"`
	} `json:"locations"`
	Fingerprints map[string]string `json:"partialFingerprints"`
}

type sarifResource struct {
	Name string `json:"fullyQualifiedName"`
	Kind string `json:"kind"`
}

// SARIF returns the report for code scanning tools. A plan has no source
// positions, so each result points at the plan's file, and names its resource.
func (r *Report) SARIF(file, version string) SARIF {
	run := sarifRun{Results: make([]sarifResult, len(r.Findings))}
	run.Tool.Driver.Name, run.Tool.Driver.Version = "cc-patch", version
	for _, rule := range Rules() {
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, sarifRule{rule.Code, sarifText{rule.Summary}})
	}
	run.Invocations[0].Successful = len(r.Failures) == 0
	for _, failure := range r.Failures {
		run.Invocations[0].Notifications = append(run.Invocations[0].Notifications, sarifNotification{"error", sarifText{failure}})
	}
	uri := url.URL{Path: filepath.ToSlash(file)}
	if filepath.IsAbs(file) {
		uri = url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(uri.Path, "/")}
	}
	for i := range r.Findings {
		run.Results[i] = newResult(&r.Findings[i], uri.String())
	}
	return SARIF{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}}
}

func newResult(finding *Finding, uri string) sarifResult {
	level := string(finding.Severity)
	if finding.Severity == ccpatch.SeverityInfo {
		level = "note"
	}
	text := finding.Message
	if place := strings.TrimSpace(finding.Address + " " + render.Dotted(finding.Path)); place != "" {
		text = place + ": " + text
	}
	if finding.Fix != "" {
		text += " Fix: " + finding.Fix
	}
	// In SARIF's messages, square brackets can start a link.
	text = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(text)
	fingerprint := sha256.Sum256([]byte(strings.Join([]string{finding.Address, finding.Code, finding.Path}, "\n")))
	result := sarifResult{
		RuleID: finding.Code, sarifNotification: sarifNotification{level, sarifText{text}},
		Fingerprints: map[string]string{"resourceFinding/v1": hex.EncodeToString(fingerprint[:])},
	}
	location := &result.Locations[0]
	location.Physical.Artifact.URI, location.Physical.Region.StartLine = uri, 1
	if finding.Address != "" {
		location.Logical = []sarifResource{{finding.Address, "resource"}}
	}
	return result
}
