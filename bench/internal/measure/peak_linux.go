package measure

import (
	"os"
	"syscall"
)

func peak(p *os.ProcessState) int64 { return p.SysUsage().(*syscall.Rusage).Maxrss << 10 }
