package heif

import _ "unsafe" // for go:linkname

// The two wrappers use a system library if they find one, unless the whole
// program is built with the tag nodynamic. Its version would then decide the
// raster, and its crash would end the process. These are their switches, which
// they do not export. Should a later version drop one, the name here becomes a
// variable of its own and the program still links.

//go:linkname heicUsesSystem github.com/gen2brain/heic.dynamic
var heicUsesSystem bool

//go:linkname avifUsesSystem github.com/gen2brain/avif.dynamic
var avifUsesSystem bool

func init() { heicUsesSystem, avifUsesSystem = false, false }

// runtimeMemory covers compiling a WebAssembly module, and instances that are
// finished with but not yet collected.
const runtimeMemory = 96 << 20
