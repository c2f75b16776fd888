//go:build !linux

package cli

func scheduleAsBatch() {}
