package schema

// Handle lets the public ccpatch.Schema carry a compiled schema that only this module can take out again.
type Handle struct{ schema *Schema }

// NewHandle returns a handle to the schema.
func NewHandle(s *Schema) Handle { return Handle{s} }

func (h Handle) unwrap() *Schema { return h.schema }

// Of returns the compiled schema inside a *ccpatch.Schema, or nil if there is none.
func Of[Public any, Pointer interface {
	*Public
	unwrap() *Schema
}](public Pointer) *Schema {
	if public == nil {
		return nil
	}
	return public.unwrap()
}
