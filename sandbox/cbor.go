package sandbox

import (
	"encoding/json"
	"net/http"
	"strconv"
	"strings"

	"github.com/aws/smithy-go/encoding/cbor"
)

// Some services speak CBOR to newer clients and JSON to older ones. The sandbox serves them in JSON,
// and translates a CBOR request as it arrives and its reply as it leaves.

const (
	protocolHeader = "Smithy-Protocol"
	cborProtocol   = "rpc-v2-cbor"
)

func speaksCBOR(r *http.Request) bool { return r.Header.Get(protocolHeader) == cborProtocol }

func (r *request) describeCBORCall() error {
	_, r.Operation, _ = strings.Cut(r.http.URL.Path, "/operation/")
	input, err := cbor.Decode(r.body)
	if err == nil {
		r.body, err = json.Marshal(input)
	}
	if err != nil {
		return refuse("SerializationException", "The request body is not valid: %v", err)
	}
	return nil
}

// inProtocolOf translates a JSON reply if its request was in CBOR.
func (r reply) inProtocolOf(raw *http.Request) reply {
	if !speaksCBOR(raw) || r.tree == nil {
		return r
	}
	// CBOR names are matched exactly, and errors differ in how they spell this one.
	if r.status != http.StatusOK {
		r.tree["Message"] = r.tree["message"]
	}
	r.body = cbor.Encode(toCBOR(r.tree))
	r.header.Set("Content-Type", "application/cbor")
	r.header.Set(protocolHeader, cborProtocol)
	return r
}

func toCBOR(value any) cbor.Value {
	switch value := value.(type) {
	case object:
		members := cbor.Map{}
		for name, member := range value {
			members[name] = toCBOR(member)
		}
		return members
	case []any:
		return cbor.List(mapSlice(value, toCBOR))
	case string:
		return cbor.String(value)
	case bool:
		return cbor.Bool(value)
	case []byte:
		return cbor.Slice(value)
	case epochTime:
		return &cbor.Tag{ID: 1, Value: cbor.Float64(value)}
	case int:
		return toCBOR(json.Number(strconv.Itoa(value)))
	case json.Number:
		whole, err := value.Int64()
		switch {
		case err != nil:
			fraction, _ := value.Float64() // It is a JSON number.
			return cbor.Float64(fraction)
		case whole < 0:
			return cbor.NegInt(-whole)
		}
		return cbor.Uint(whole)
	}
	return &cbor.Nil{}
}
