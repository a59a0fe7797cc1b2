package fatal

import (
	"bytes"
	"log"
	"strings"
	"testing"
)

func TestFatalBecomesAnErrorAndOtherMessagesPass(t *testing.T) {
	var output bytes.Buffer
	defer log.SetOutput(log.Writer())
	log.SetOutput(&output)
	err := Catch(func() error {
		log.Print("before")
		log.Fatalf("too many %s", "files")
		return nil
	})
	log.Print("after")
	if err == nil || !strings.Contains(err.Error(), "too many files") {
		t.Errorf("got %v", err)
	}
	if got := output.String(); !strings.Contains(got, "before") || !strings.Contains(got, "after") || strings.Contains(got, "files") {
		t.Errorf("the log has %q", got)
	}
	if log.Writer() != &output {
		t.Error("the logger's output was not put back")
	}
}
