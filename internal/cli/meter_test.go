package cli

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestMeter(t *testing.T) {
	for took, want := range map[time.Duration]string{
		meterInterval / 2:     "",
		meterInterval * 5 / 2: "\x1b[KRendering: 1 of 3 (0s)\r\x1b[KRendering: 1 of 3 (1s)\r\x1b[K",
	} {
		synctest.Test(t, func(t *testing.T) {
			var out strings.Builder
			meter := startMeter(&out, "Rendering", 3)
			meter.Step()
			time.Sleep(took)
			meter.Stop()
			if out.String() != want {
				t.Errorf("after %s: want %q, got %q", took, want, &out)
			}
		})
	}
}

func TestMeterStaysOutOfLogs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		meter := (&Env{Err: &log}).StartMeter("Rendering", 3)
		time.Sleep(time.Minute)
		meter.Stop()
		if log.Len() > 0 {
			t.Errorf("want nothing, got %q", &log)
		}
	})
}
