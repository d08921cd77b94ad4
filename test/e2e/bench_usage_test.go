//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// cpu returns the processor time that each program has used.
func (f *fleetCluster) cpu() map[string]time.Duration {
	const tick = 10 * time.Millisecond
	used := map[string]time.Duration{}
	for name, pid := range f.pids {
		stat := strings.Fields(string(sure(os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)))))
		used[name] = time.Duration(sure(strconv.Atoi(stat[13]))+sure(strconv.Atoi(stat[14]))) * tick
	}
	return used
}

var peakMemory = regexp.MustCompile(`VmHWM:\s+(\d+) kB`)

// peak returns the most memory that a program has had, in MiB.
func (f *fleetCluster) peak(name string) float64 {
	status := sure(os.ReadFile(fmt.Sprintf("/proc/%d/status", f.pids[name])))
	return sure(strconv.ParseFloat(string(peakMemory.FindSubmatch(status)[1]), 64)) / 1024
}

// rest waits, and reports each program's use of the processor meanwhile, and its peak memory.
func (f *fleetCluster) rest(period time.Duration) {
	before := f.cpu()
	time.Sleep(period)
	for name, used := range f.cpu() {
		f.b.ReportMetric(1000*(used-before[name]).Seconds()/period.Seconds(), name+"-mCPU")
		f.b.ReportMetric(f.peak(name), name+"-MiB")
	}
}
