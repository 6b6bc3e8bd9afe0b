package api

import (
	"crypto/tls"
	"log/slog"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

// LoadTLS returns a server's TLS settings for a certificate chain and its key in
// PEM files. It reads them again every few seconds, so a renewal needs no restart.
func LoadTLS(certFile, keyFile string, log *slog.Logger) (*tls.Config, error) {
	var current atomic.Pointer[tls.Certificate]
	load := func() error {
		certificate, err := tls.LoadX509KeyPair(certFile, keyFile)
		if err == nil {
			current.Store(&certificate)
		}
		return err
	}
	seldom := rate.Sometimes{Interval: 10 * time.Second}
	return &tls.Config{
		MinVersion: tls.VersionTLS12,
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
			seldom.Do(func() {
				if err := load(); err != nil {
					log.Warn("cannot read the certificate again; the old one stays in use", "error", err)
				}
			})
			return current.Load(), nil
		},
	}, load()
}
