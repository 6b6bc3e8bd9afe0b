package pages_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"

	"github.com/rollbook/rollbook/api/pages"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/ledger/archive"
)

func ExampleNew() {
	dir, err := os.MkdirTemp("", "pages")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	config := archive.Config{LogDir: filepath.Join(dir, "log"), IndexDir: filepath.Join(dir, "index")}
	copied, err := archive.Open(context.Background(), config, trust.Checkpoint{})
	if err != nil {
		log.Panic(err)
	}
	defer copied.Close()

	answer := httptest.NewRecorder()
	pages.New(pages.Config{Archive: copied}).ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/dice?lang=ru", nil))
	fmt.Println(answer.Code, answer.Header().Get("Content-Language"))
	// Output: 200 ru
}
