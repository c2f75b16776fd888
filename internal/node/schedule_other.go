//go:build !linux

package node

// ScheduleAsBatch does nothing here.
func ScheduleAsBatch() {}
