package servertest

import (
	"errors"
	"maps"
	"math/rand/v2"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// A Relay passes connections on loopback to one server, and can disturb them.
type Relay struct {
	// RoundTrips counts the times that a client has sent something after an answer.
	RoundTrips atomic.Int64

	listener net.Listener
	server   string
	delay    time.Duration
	judge    atomic.Pointer[func(request []byte) Verdict]

	linksLock sync.Mutex
	links     map[*link]bool
}

// A Verdict says what becomes of a request.
type Verdict int

// The verdicts. A server does not notice a stall or a loss, as the connection stays open.
const (
	Pass       Verdict = iota
	CutBefore          // the server gets none of it
	CutAfter           // the server gets all of it, and the client no answer
	StallAfter         // the server gets its first half, and the client is cut off
	Lose               // nothing passes any more, and neither side is told
)

// NewRelay adds a delay to each round trip.
func NewRelay(server string, delay time.Duration) (*Relay, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	r := &Relay{listener: listener, server: server, delay: delay, links: map[*link]bool{}}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go r.serve(client)
		}
	}()
	return r, nil
}

// Host is the address for clients.
func (r *Relay) Host() string { return r.listener.Addr().String() }

// Judge has a function decide on each piece of a request from now on. Nil passes all.
func (r *Relay) Judge(judge func(request []byte) Verdict) { r.judge.Store(&judge) }

// A link is one connection.
type link struct {
	client, server net.Conn
	answered       atomic.Bool
}

func (l *link) close() {
	_ = l.client.Close() // it may be closed already
	_ = l.server.Close()
}

func (r *Relay) serve(client net.Conn) {
	server, err := net.Dial("tcp", r.server)
	if err != nil {
		_ = client.Close()
		return
	}
	l := &link{client: client, server: server}
	l.answered.Store(true)
	r.linksLock.Lock()
	r.links[l] = true
	r.linksLock.Unlock()
	go r.passAnswers(l)
	r.passRequests(l)
}

const pieceSize = 256 << 10

func (r *Relay) passAnswers(l *link) {
	piece := make([]byte, pieceSize)
	for {
		n, err := l.server.Read(piece)
		l.answered.Store(true)
		if err == nil {
			_, err = l.client.Write(piece[:n])
		}
		if errors.Is(err, net.ErrClosed) && n > 0 {
			continue // the client was cut off, and the server is not to notice
		}
		if err != nil {
			l.close()
			r.linksLock.Lock()
			delete(r.links, l)
			r.linksLock.Unlock()
			return
		}
	}
}

func (r *Relay) passRequests(l *link) {
	piece := make([]byte, pieceSize)
	for {
		n, err := l.client.Read(piece)
		if err != nil {
			l.close()
			return
		}
		if l.answered.Swap(false) {
			r.RoundTrips.Add(1)
			time.Sleep(r.delay)
		}
		verdict := Pass
		if judge := r.judge.Load(); judge != nil && *judge != nil {
			verdict = (*judge)(piece[:n])
		}
		switch verdict {
		case Pass:
			_, _ = l.server.Write(piece[:n]) // passAnswers meets any error
			continue
		case CutBefore:
			l.close()
		case CutAfter:
			_ = l.client.Close()
			_, _ = l.server.Write(piece[:n])
			_ = l.server.(*net.TCPConn).CloseWrite()
		case StallAfter:
			_ = l.client.Close()
			_, _ = l.server.Write(piece[:n/2])
		}
		return
	}
}

// CutOne cuts a connection at random, and reports whether there was any.
func (r *Relay) CutOne() bool {
	r.linksLock.Lock()
	defer r.linksLock.Unlock()
	if len(r.links) == 0 {
		return false
	}
	l := slices.Collect(maps.Keys(r.links))[rand.IntN(len(r.links))]
	l.close()
	delete(r.links, l)
	return true
}

// CutAll cuts every connection.
func (r *Relay) CutAll() {
	for r.CutOne() {
		continue
	}
}

// Close also cuts every connection.
func (r *Relay) Close() {
	_ = r.listener.Close() // it only fails if it is closed already
	r.CutAll()
}
