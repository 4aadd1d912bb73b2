package sandbox

import "slices"

// EffectKind is a kind of [Effect].
type EffectKind string

// The kinds of effect.
const (
	// Restored means that a snapshot or a recovery point replaced the resource's data.
	Restored EffectKind = "restored"
	// SecretReset means that a password or a secret was set, which undoes any rotation.
	SecretReset EffectKind = "secret-reset"
	// Redeployed means that code was deployed, in the place of whatever was running.
	Redeployed EffectKind = "redeployed"
	// Rebooted means that the resource was restarted.
	Rebooted EffectKind = "rebooted"
	// Deferred means that a change was accepted, and waits for the next maintenance window.
	Deferred EffectKind = "deferred"
	// RemovalIgnored means that an update left a setting out, and the service kept its value.
	RemovalIgnored EffectKind = "removal-ignored"
)

// Effect is something that an update did and that no read shows, such as restoring a snapshot.
type Effect struct {
	Kind EffectKind
	// TypeName and Resource are the type and the identifier of the resource that was updated.
	TypeName, Resource string
	// Description says what happened, in a sentence that holds no secret.
	Description string
}

// String returns the resource and the description.
func (e Effect) String() string { return e.TypeName + " " + e.Resource + ": " + e.Description }

// Effects returns the effects of the updates so far, oldest first. Past 200,000 the older half is forgotten.
func (s *Sandbox) Effects() []Effect {
	s.control.mu.Lock()
	defer s.control.mu.Unlock()
	s.control.runDue()
	return slices.Clone(s.control.effects)
}

// ResetEffects empties the list of effects.
func (s *Sandbox) ResetEffects() {
	s.control.mu.Lock()
	defer s.control.mu.Unlock()
	s.control.runDue()
	s.control.effects = nil
}

func (c *control) recordEffect(effect Effect) {
	c.effects = appendToLog(c.effects, effect)
	if notify := c.sandbox.opts.OnEffect; notify != nil {
		notify(effect)
	}
}
