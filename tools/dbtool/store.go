package main

import (
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/db/postgres"
)

// A place is the value of --db: a folder, or the URL of a shared store. The URL is kept
// apart, as it may hold a password and must not be taken for a path.
type place struct {
	dir string
	url string
}

// Set implements pflag.Value. It never fails, as the error would quote the value.
func (p *place) Set(value string) error {
	*p = place{dir: value}
	if isURL(value) {
		*p = place{url: value}
	}
	return nil
}

func (p *place) String() string { return p.dir }

func (*place) Type() string { return "string" }

func (p *place) given() bool { return *p != place{} }

// urlStart also matches a scheme that is misspelt, whose URL must not name a new folder.
var urlStart = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]+://`)

func isURL(s string) bool { return urlStart.MatchString(s) }

// passwordInURL matches a URL's password with what marks it as one.
var passwordInURL = regexp.MustCompile(`://[^:/]*(:.+@)|[?&](\w*password=[^&]+)`)

// withoutPasswords takes those of the arguments out of a message, which may quote any of them.
func withoutPasswords(message string, args []string) string {
	for _, arg := range args {
		for _, found := range passwordInURL.FindAllStringSubmatch(arg, -1) {
			secret, mask := found[1], ":...@"
			if secret == "" {
				secret, mask = found[2], "password=..."
			}
			quoted := strconv.Quote(secret)
			message = strings.NewReplacer(secret, mask, quoted[1:len(quoted)-1], mask).Replace(message)
		}
	}
	return message
}

func (a *app) openStore() (*db.DB, error) {
	if a.url == "" {
		return db.Open(a.dir, &a.options)
	}
	return postgres.Open(a.ctx, a.url, &postgres.Options{Options: a.options, Progress: a.Loading})
}

func (a *app) restoreStore(backup io.Reader) error {
	if a.url == "" {
		return db.Restore(a.ctx, a.dir, backup)
	}
	return postgres.Restore(a.ctx, a.url, backup, nil)
}

func (a *app) salvageStore(to string) (db.Report, error) {
	if isURL(to) {
		return db.Report{}, errors.New("salvage makes a folder; back that up, and restore it to the database")
	}
	if a.url == "" {
		return db.Salvage(a.ctx, a.dir, to)
	}
	return postgres.Salvage(a.ctx, a.url, to, nil)
}
