package schema

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	jsonata "github.com/blues/jsonata-go"
	"github.com/blues/jsonata-go/jparse"
	"github.com/blues/jsonata-go/jtypes"
)

// JSONata can recurse and double its values without end, and the library cannot be interrupted. So an
// expression is rewritten to pass its values through the functions of a meter, which fail once a budget is spent.
// The registry's longest expression has 712 bytes, and its costliest spends under a quarter of the budget.
const (
	longestExpression = 8 << 10
	// evaluationBudget is spent at one for each byte of a string, and at valueCost for each value.
	evaluationBudget = 512 << 10
	valueCost        = 32
	// largestFactor bounds a number or string by which one step multiplies its input.
	largestFactor = 128
)

// The names of the meter's functions inside an expression.
const (
	meterPrefix   = "meter_"
	meterVariable = meterPrefix + "variable"
	meterResult   = meterPrefix + "result"
	meterFactor   = meterPrefix + "factor"
)

var (
	errOverBudget = errors.New("the expression takes too many steps")
	// multiplyingFunctions make a result many times the size of their arguments.
	multiplyingFunctions = []string{"pad", "join", "replace"}
	// refusedFunctions loop out of the meter's sight, or give another result each time.
	refusedFunctions = []string{"reduce", "formatNumber", "fromMillis", "toMillis", "now", "millis", "random", "shuffle"}
)

// meteredExpression is a compiled expression whose evaluation always ends soon. It is not safe for concurrent use.
type meteredExpression struct {
	compiled *jsonata.Expr
	budget   int
}

// compileMetered compiles an expression. A version 1 rules file may use what is now refused, and is metered as far as it can be.
func compileMetered(text string, isVersion1 bool) (_ *meteredExpression, err error) {
	// The library's parser panics on some malformed text.
	defer func() {
		if recover() != nil {
			err = errors.New("it is not valid JSONata")
		}
	}()
	if len(text) > longestExpression && !isVersion1 {
		return nil, fmt.Errorf("it is longer than the limit of %d bytes", longestExpression)
	}
	tree, err := jparse.Parse(text)
	if err != nil {
		return nil, err
	}
	var rewriter meterRewriter
	rewritten := rewriter.metered(tree).String()
	if rewriter.err != nil && !isVersion1 {
		return nil, rewriter.err
	}
	e := &meteredExpression{}
	e.compiled, err = jsonata.Compile(rewritten)
	if err != nil {
		return nil, err
	}
	passUndefined := jtypes.ArgUndefined(0)
	return e, e.compiled.RegisterExts(map[string]jsonata.Extension{
		meterVariable: {Func: e.variable, UndefinedHandler: passUndefined},
		meterResult:   {Func: e.result, UndefinedHandler: passUndefined},
		meterFactor:   {Func: e.factor, UndefinedHandler: passUndefined},
	})
}

func (e *meteredExpression) eval(scope map[string]any) (any, error) {
	e.budget = evaluationBudget
	return e.compiled.Eval(scope)
}

func (e *meteredExpression) variable(value any) (any, error) {
	e.spend(reflect.ValueOf(value))
	if e.budget < 0 {
		return nil, errOverBudget
	}
	return value, nil
}

// result refuses a function that was computed, since a chain of built-in functions runs out of the meter's sight.
func (e *meteredExpression) result(value any) (any, error) {
	if jtypes.IsCallable(reflect.ValueOf(value)) {
		return nil, errOverBudget
	}
	return e.variable(value)
}

func (e *meteredExpression) factor(value any) (any, error) {
	number, _ := jtypes.AsNumber(reflect.ValueOf(value))
	text, _ := jtypes.AsString(reflect.ValueOf(value))
	if math.Abs(number) > largestFactor || len(text) > largestFactor {
		return nil, errOverBudget
	}
	return value, nil
}

func (e *meteredExpression) spend(value reflect.Value) {
	e.budget -= valueCost
	switch value = jtypes.Resolve(value); value.Kind() {
	case reflect.String:
		e.budget -= value.Len()
	case reflect.Slice:
		for i := 0; i < value.Len() && e.budget >= 0; i++ {
			e.spend(value.Index(i))
		}
	case reflect.Map:
		for members := value.MapRange(); e.budget >= 0 && members.Next(); {
			e.spend(members.Value())
		}
	}
}

// meterRewriter puts calls of the meter into an expression's syntax tree.
type meterRewriter struct{ err error }

func meterCall(function string, argument jparse.Node) jparse.Node {
	return &jparse.FunctionCallNode{Func: &jparse.VariableNode{Name: function}, Args: []jparse.Node{argument}}
}

func (r *meterRewriter) metered(node jparse.Node) jparse.Node {
	switch n := node.(type) {
	case *jparse.VariableNode:
		if slices.Contains(multiplyingFunctions, n.Name) {
			r.err = fmt.Errorf("$%s can only be called directly", n.Name)
		}
		r.checkName(n.Name)
		return meterCall(meterVariable, n)
	case *jparse.FunctionCallNode:
		r.meterArguments(n, false)
		return meterCall(meterResult, n)
	case *jparse.FunctionApplicationNode:
		n.LHS = r.metered(n.LHS)
		if call, isCall := n.RHS.(*jparse.FunctionCallNode); isCall {
			r.meterArguments(call, true)
		} else {
			n.RHS = r.metered(n.RHS)
		}
		return meterCall(meterResult, n)
	case *jparse.RangeNode:
		n.LHS, n.RHS = meterCall(meterFactor, r.metered(n.LHS)), meterCall(meterFactor, r.metered(n.RHS))
		return meterCall(meterResult, &jparse.ArrayNode{Items: []jparse.Node{n}})
	case *jparse.AssignmentNode:
		r.checkName(n.Name)
	case *jparse.LambdaNode:
		r.checkName(n.ParamNames...)
	case *jparse.TypedLambdaNode:
		r.checkName(n.ParamNames...)
	}
	r.meterInside(reflect.ValueOf(node).Elem())
	switch node.(type) {
	case *jparse.NameNode, *jparse.PredicateNode, *jparse.ArrayNode, *jparse.ObjectNode, *jparse.BlockNode, *jparse.ConditionalNode, *jparse.AssignmentNode,
		*jparse.LambdaNode, *jparse.TypedLambdaNode, *jparse.RegexNode, *jparse.PlaceholderNode, *jparse.ObjectTransformationNode:
		// These would mean something else inside a call, and their parts are metered.
		return node
	}
	return meterCall(meterResult, node)
}

// meterArguments rewrites a call in place. With ~> its first argument comes from the left.
func (r *meterRewriter) meterArguments(call *jparse.FunctionCallNode, piped bool) {
	var name string
	if variable, isNamed := call.Func.(*jparse.VariableNode); isNamed {
		name = variable.Name
	}
	multiplies := slices.Contains(multiplyingFunctions, name)
	if !multiplies {
		call.Func = r.metered(call.Func)
	}
	for i, argument := range call.Args {
		call.Args[i] = r.metered(argument)
		isSubject := i == 0 && !piped && name != "pad"
		if multiplies && !isSubject {
			call.Args[i] = meterCall(meterFactor, call.Args[i])
		}
	}
}

// meterInside rewrites the nodes in the fields of a node. The library has no way to walk its tree.
func (r *meterRewriter) meterInside(value reflect.Value) {
	switch value.Kind() {
	case reflect.Interface:
		if node, isNode := value.Interface().(jparse.Node); isNode {
			value.Set(reflect.ValueOf(r.metered(node)))
		}
	case reflect.Pointer:
		r.meterInside(value.Elem())
	case reflect.Slice, reflect.Array:
		for i := range value.Len() {
			r.meterInside(value.Index(i))
		}
	case reflect.Struct:
		for i := range value.NumField() {
			if value.Type().Field(i).IsExported() {
				r.meterInside(value.Field(i))
			}
		}
	}
}

func (r *meterRewriter) checkName(names ...string) {
	for _, name := range names {
		if strings.HasPrefix(name, meterPrefix) || slices.Contains(refusedFunctions, name) {
			r.err = fmt.Errorf("$%s cannot be used", name)
		}
	}
}
