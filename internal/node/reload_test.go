package node_test

import (
	"testing"

	"interlock/internal/node"
	"interlock/internal/node/nodetest"
	"interlock/internal/policy"
	"interlock/internal/surface/surfacetest"
)

func TestAReloadLoadsOnlyATextThatTwoReadsAgreeOn(t *testing.T) {
	const half = "version: 1\ntargets:\n  app:\n    origins: [\"https://app.test\"]\n    level: 1\n"
	const whole = half + "    account: compared\n"
	reads, parsed, done := []string{half, whole, whole, half}, make(chan string, 10), make(chan struct{})
	n := nodetest.Start(t, surfacetest.NewApp(t), &node.PolicyFile{
		Read: func() ([]byte, error) { // as an editor leaves it, in the middle of one save and then of another
			if len(reads) == 0 {
				return []byte(whole), nil
			}
			text := reads[0]
			if reads = reads[1:]; len(reads) == 0 {
				close(done)
			}
			return []byte(text), nil
		},
		Parse: func(text []byte) (*policy.Policy, error) {
			parsed <- string(text)
			return policy.Parse("", text)
		},
	})
	<-done
	if target := n.Core.Authority.Policy().Targets["app"]; len(parsed) != 1 || target == nil || target.Account != "compared" {
		t.Errorf("after %d reloads, the policy in force has %+v", len(parsed), target)
	}
}
