package db_test

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/db"
)

var errRepost = errors.New("this picture has been posted before")

// uploads stores the body of a request, unless it is a copy of a stored image.
// Of two copies that arrive at once, exactly one is stored.
type uploads struct{ store *db.DB }

func (u uploads) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	data, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 32<<20))
	if err != nil {
		http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
		return
	}
	img, err := u.store.Decode(data)
	if err != nil {
		http.Error(w, err.Error(), http.StatusUnprocessableEntity)
		return
	}
	key := "uploads/" + rand.Text()
	err = u.store.Update(r.Context(), func(tx *db.Txn) error {
		matches, err := tx.Similar(img, db.Edited)
		if err != nil {
			return err
		}
		if len(matches) > 0 {
			return errRepost
		}
		return tx.Put(key, img)
	})
	switch {
	case errors.Is(err, errRepost):
		http.Error(w, err.Error(), http.StatusConflict)
	case err != nil:
		log.Print(err)
		http.Error(w, "try again later", http.StatusInternalServerError)
	default:
		w.Header().Set("Location", "/"+key)
		w.WriteHeader(http.StatusCreated)
	}
}

// An HTTP handler that rejects reposts.
func Example_uploadHandler() {
	dir, err := os.MkdirTemp("", "uploads")
	if err != nil {
		log.Fatal(err)
	}
	store, err := db.Open(dir, &db.Options{MaxPixels: 50_000_000})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _, _ = store.Close(), os.RemoveAll(dir) }()

	picture := imagetest.Scene(1, 400, 300)
	for _, body := range [][]byte{
		imagetest.PNG(picture),
		imagetest.JPEG(imagetest.Resize(picture, 200, 150), 50),
		[]byte("not a picture"),
	} {
		response := httptest.NewRecorder()
		uploads{store}.ServeHTTP(response, httptest.NewRequest(http.MethodPost, "/uploads", bytes.NewReader(body)))
		fmt.Println(http.StatusText(response.Code))
	}
	// Output:
	// Created
	// Conflict
	// Unprocessable Entity
}
