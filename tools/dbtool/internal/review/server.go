// Package review serves a page on which a person decides which copies go.
//
// The page can move files, so only its own address reaches it: the server listens on
// loopback, every path starts with a random token, and a request from another site is
// refused by its Host or its Origin.
package review

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"strings"
	"time"
)

//go:embed assets
var assets embed.FS

// A Server serves one session.
type Server struct {
	URL string // with the token

	listener net.Listener
	token    string
	routes   http.Handler
}

// Listen takes a port on loopback, or any free one for 0.
func Listen(port int) (*Server, error) {
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		return nil, err
	}
	token := rand.Text()
	return &Server{URL: fmt.Sprintf("http://%s/%s/", listener.Addr(), token), listener: listener, token: token}, nil
}

// Close gives up the port.
func (s *Server) Close() { _ = s.listener.Close() }

// Serve answers requests until the context ends, and returns when the last has.
func (s *Server) Serve(ctx context.Context, session *Session) error {
	session.ctx = ctx
	files, err := fs.Sub(assets, "assets")
	if err != nil {
		return err
	}
	routes := http.NewServeMux()
	routes.Handle("GET /", http.FileServerFS(files))
	routes.Handle("GET /state", answer(session.state))
	routes.Handle("GET /holdings/{file}", answer(session.holdings))
	routes.Handle("GET /differences/{file}/{other}", answer(session.differences))
	routes.HandleFunc("GET /thumbnail/{file}", session.thumbnail)
	routes.HandleFunc("GET /picture/{file}", session.picture)
	routes.Handle("POST /tick", command(session, session.tick))
	routes.Handle("POST /keep", command(session, session.keep))
	routes.Handle("POST /not-copies", command(session, session.notCopies))
	routes.Handle("POST /apply", command(session, session.apply))
	routes.Handle("POST /undo", command(session, session.undo))
	s.routes = http.StripPrefix("/"+s.token, routes)

	server := &http.Server{Handler: s, ReadHeaderTimeout: time.Minute, BaseContext: func(net.Listener) context.Context { return ctx }}
	stop := context.AfterFunc(ctx, func() { _ = server.Close() })
	defer stop()
	err = server.Serve(s.listener)
	session.mu.Lock() // a move that is under way ends first
	defer session.mu.Unlock()
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !s.admits(r) {
		http.Error(w, "open the address that dbtool printed", http.StatusForbidden)
		return
	}
	w.Header().Set("Content-Security-Policy", contentPolicy)
	w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
	w.Header().Set("Referrer-Policy", "same-origin")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store") // a person's pictures stay out of the browser's folder
	s.routes.ServeHTTP(w, r)
}

func (s *Server) admits(r *http.Request) bool {
	_, port, _ := net.SplitHostPort(s.listener.Addr().String())
	ownHost := r.Host == "127.0.0.1:"+port || r.Host == "localhost:"+port
	origin := r.Header.Get("Origin")
	ownOrigin := origin == "http://"+r.Host || origin == "" && r.Method == http.MethodGet
	token, _, slashed := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	return ownHost && ownOrigin && slashed && subtle.ConstantTimeCompare([]byte(token), []byte(s.token)) == 1
}

// answer serves a result as JSON, or an error as text.
func answer[T any](do func(*http.Request) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		result, err := do(r)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(result) // the browser has gone
	}
}

// A request is the body of every command.
type request struct {
	Files []int `json:"files"`
	On    bool  `json:"on"`
}

// longestRequest holds the numbers of millions of files.
const longestRequest = 64 << 20

// command serves a change to the session, one at a time.
func command(s *Session, do func(files []*file, on bool) (*update, error)) http.HandlerFunc {
	return answer(func(r *http.Request) (*update, error) {
		var body request
		if err := json.NewDecoder(http.MaxBytesReader(nil, r.Body, longestRequest)).Decode(&body); err != nil {
			return nil, err
		}
		var files []*file
		for _, id := range body.Files {
			if id < 0 || id >= len(s.files) {
				return nil, errNoFile
			}
			files = append(files, s.files[id])
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		if err := s.ctx.Err(); err != nil {
			return nil, err
		}
		return do(files, body.On)
	})
}
