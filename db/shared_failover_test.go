//go:build unix

package db_test

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/axialdb/axialdb/db/postgres/servertest"
)

// A cluster is two servers under Patroni, with synchronous replication, on loopback.
type cluster struct {
	t       *testing.T
	dir     string
	user    *syscall.Credential // nil unless the test is root, which PostgreSQL refuses
	members [2]member
}

type member struct {
	name, api, host string
	patroni         *exec.Cmd
}

func freeAddress(t *testing.T) string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	check(t, listener.Close())
	return listener.Addr().String()
}

const patroniConfig = `
scope: axialdb
name: %[1]s
restapi: {listen: "%[2]s", connect_address: "%[2]s"}
etcd3: {host: "%[4]s"}
watchdog: {mode: "off"}
bootstrap:
  dcs: {ttl: 12, loop_wait: 1, retry_timeout: 5, synchronous_mode: true, synchronous_mode_strict: true,
    postgresql: {use_pg_rewind: true, parameters: {wal_keep_size: 1GB}}}
  pg_hba: [host all all 127.0.0.1/32 trust, host replication all 127.0.0.1/32 trust]
postgresql:
  listen: %[3]s
  connect_address: %[3]s
  data_dir: %[6]s/%[1]s
  pgpass: %[6]s/%[1]s.pgpass
  bin_dir: %[5]s
  parameters: {unix_socket_directories: ""}
  authentication: {superuser: {username: postgres}, replication: {username: replicator, password: replicator}}
`

func startCluster(t *testing.T) *cluster {
	programs := must(filepath.Glob("/usr/lib/postgresql/*/bin"))
	if len(programs) == 0 {
		t.Fatal("install Debian's postgresql, patroni, etcd-server, python3-etcd and python3-psycopg2")
	}
	c := &cluster{t: t, dir: t.TempDir()}
	if os.Geteuid() == 0 {
		nobody := must(user.Lookup("nobody"))
		uid, gid := must(strconv.Atoi(nobody.Uid)), must(strconv.Atoi(nobody.Gid))
		c.user = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		check(t, errors.Join(os.Chmod(filepath.Dir(c.dir), 0o755), os.Chown(c.dir, uid, gid)))
	}
	clients, peers := "http://"+freeAddress(t), "http://"+freeAddress(t)
	etcd := c.start("etcd", "etcd", "--data-dir=etcd", "--listen-client-urls="+clients, "--advertise-client-urls="+clients,
		"--listen-peer-urls="+peers, "--initial-advertise-peer-urls="+peers, "--initial-cluster=default="+peers)
	t.Cleanup(func() { endProcess(etcd) })
	for i := range c.members {
		m := &c.members[i]
		*m = member{name: fmt.Sprint("server", i), api: freeAddress(t), host: freeAddress(t)}
		config := fmt.Appendf(nil, patroniConfig, m.name, m.api, m.host, strings.TrimPrefix(clients, "http://"), programs[0], c.dir)
		check(t, os.WriteFile(filepath.Join(c.dir, m.name+".yml"), config, 0o644))
		c.revive(m)
		t.Cleanup(func() { c.crash(m) })
	}
	return c
}

func (c *cluster) start(name, program string, args ...string) *exec.Cmd {
	log := must(os.OpenFile(filepath.Join(c.dir, name+".log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644))
	cmd := exec.Command(program, args...)
	cmd.Dir = c.dir
	cmd.Env = []string{"PATH=/usr/bin:/bin", "HOME=" + c.dir}
	cmd.Stdout = log
	cmd.Stderr = log
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: c.user}
	check(c.t, errors.Join(cmd.Start(), log.Close()))
	return cmd
}

func endProcess(cmd *exec.Cmd) {
	_ = cmd.Process.Kill() // it may be dead already
	_ = cmd.Wait()
}

func (c *cluster) revive(m *member) { m.patroni = c.start(m.name, "patroni", m.name+".yml") }

// crash ends a server at once, with no checkpoint and no last word to its standby.
func (c *cluster) crash(m *member) {
	endProcess(m.patroni)
	path := filepath.Join(c.dir, m.name, "postmaster.pid")
	file, _ := os.ReadFile(path)
	first, _, _ := strings.Cut(string(file), "\n")
	if pid, err := strconv.Atoi(first); err == nil && pid > 0 && syscall.Kill(pid, syscall.SIGQUIT) == nil {
		c.await("the server has ended", func() bool {
			_, err := os.Stat(path)
			return err != nil
		})
	}
}

// is asks a member's Patroni whether it has a role.
func (m *member) is(role string) bool {
	response, err := http.Get("http://" + m.api + "/" + role)
	return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
}

func (c *cluster) await(what string, done func() bool) {
	for start := time.Now(); !done(); time.Sleep(200 * time.Millisecond) {
		if time.Since(start) > 3*time.Minute {
			for _, m := range c.members {
				log := must(os.ReadFile(filepath.Join(c.dir, m.name+".log")))
				c.t.Logf("%s", log[max(0, len(log)-3000):])
			}
			c.t.Fatal("still waiting until", what)
		}
	}
}

func (c *cluster) awaitPair() (primary, standby *member) {
	primary, standby = &c.members[0], &c.members[1]
	c.await("there is a primary and a synchronous standby", func() bool {
		primary, standby = standby, primary
		return primary.is("primary") && standby.is("sync")
	})
	return primary, standby
}

func TestSharedFailovers(t *testing.T) {
	failovers, _ := strconv.Atoi(os.Getenv("AXIALDB_FAILOVERS"))
	if failovers == 0 {
		t.Skip("skipped, as AXIALDB_FAILOVERS is not set; each takes half a minute, and needs Patroni")
	}
	c := startCluster(t)
	c.awaitPair()
	place := servertest.Place(fmt.Sprintf("postgres://postgres@%s,%s/postgres?sslmode=disable&target_session_attrs=primary&schema=axialdb",
		c.members[0].host, c.members[1].host))
	tr := startTraffic(t, place)
	for range failovers {
		tr.await(30)
		primary, standby := c.awaitPair()
		c.crash(primary)
		c.await("the standby is promoted", func() bool { return standby.is("primary") })
		c.revive(primary)
		c.awaitPair()
	}
	tr.finish(place)
}
