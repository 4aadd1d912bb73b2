// Package store keeps files that are safe to lose in a folder that processes may share.
package store

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// Store is a folder of entries that expire. With an empty Dir it keeps nothing.
type Store struct {
	Dir    string
	MaxAge time.Duration
}

// Key returns a file name for the parts, none of whose text reaches the file system.
func Key(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:16])
}

// Get returns an entry, or nil if it is missing, damaged or expired.
func (s Store) Get(key string) []byte {
	path := filepath.Join(s.Dir, key)
	if info, err := os.Stat(path); s.Dir == "" || err != nil || s.expired(info) {
		return nil
	}
	file, _ := os.ReadFile(path)
	if sum, data, _ := bytes.Cut(file, []byte("\n")); string(sum) == checksum(data) {
		return data
	}
	return nil
}

// checksum is the first line of an entry's file.
func checksum(data []byte) string { return strconv.FormatUint(uint64(crc32.ChecksumIEEE(data)), 16) }

// expired also holds for a time in the future, which would otherwise never pass.
func (s Store) expired(info os.FileInfo) bool { return time.Since(info.ModTime()).Abs() > s.MaxAge }

// Put writes an entry atomically, and clears out those that have expired.
func (s Store) Put(key string, data []byte) error {
	if s.Dir == "" {
		return nil
	}
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return err
	}
	s.sweep()
	return WriteFile(filepath.Join(s.Dir, key), fmt.Appendf(nil, "%s\n%s", checksum(data), data))
}

// WriteFile replaces a file in one step, with one that only its owner can read.
func WriteFile(name string, data []byte) error {
	file, err := os.CreateTemp(filepath.Dir(name), filepath.Base(name)+".*")
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	err = errors.Join(err, file.Close())
	if err == nil {
		err = os.Rename(file.Name(), name)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}

func (s Store) sweep() {
	entries, _ := os.ReadDir(s.Dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && s.expired(info) {
			_ = os.Remove(filepath.Join(s.Dir, entry.Name()))
		}
	}
}
