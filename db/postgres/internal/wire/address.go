package wire

import (
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/axialdb/axialdb/db/internal/fault"
)

// defaultSize is that of a pool, unless the URL has pool_max_conns. That of pgx grows
// with the cores, so a few large nodes would use up a server's connections.
const defaultSize = 8

// Parse reads a URL. No error quotes any part of it, as the part may be the password.
func Parse(address string) (*pgxpool.Config, error) {
	scheme, rest, isURL := strings.Cut(address, "://")
	if !isURL || scheme != "postgres" && scheme != "postgresql" {
		return nil, badURL("it must start with postgres://")
	}
	user, _, hasUser := strings.Cut(rest, "@")
	if hasUser && strings.ContainsAny(user, "/?#") || strings.Count(rest, "@") > 1 {
		// Some of the password would be taken for a host or a database, and be shown.
		return nil, badURL("write @, /, ? and # in a password or a parameter as %40, %2F, %3F and %23")
	}
	config, err := pgxpool.ParseConfig(address)
	if err != nil {
		return nil, badURL("check its form, which is postgres://user:password@host:port/database?name=value, " +
			"its parameters and the files that they name; write % in a password as %25")
	}
	if !strings.Contains(rest, "pool_max_conns=") {
		config.MaxConns = max(defaultSize, config.MinConns)
	}
	return config, nil
}

func badURL(advice string) error {
	return fmt.Errorf("%w: the URL of the database cannot be read: %s", fault.ErrInvalidArgument, advice)
}

// Name is a URL for errors and logs, with no password.
func Name(config *pgxpool.Config, schema string) string {
	server := config.ConnConfig
	name := url.URL{
		Scheme:   "postgres",
		User:     url.User(server.User),
		Host:     net.JoinHostPort(server.Host, strconv.Itoa(int(server.Port))),
		Path:     "/" + server.Database,
		RawQuery: url.Values{"schema": {schema}}.Encode(),
	}
	return name.String()
}
