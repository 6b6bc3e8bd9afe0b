//go:build faults && linux

package ordeal

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/nats-io/nats.go"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/internal/natscluster"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/projector/localpg/pgtest"
)

var passwords = []string{"NATS_ROUTE_PASSWORD", "NATS_LEDGER_PASSWORD", "NATS_FRONT_PASSWORD", "NATS_MYSITE_PASSWORD", "POSTGRES_PASSWORD"}

// A service is what `docker-compose config` says of one.
type service struct {
	Build struct {
		Target string `json:"target"`
	} `json:"build"`
	Command     []string          `json:"command"`
	Environment map[string]string `json:"environment"`
	Healthcheck struct {
		Test []string `json:"test"`
	} `json:"healthcheck"`
	DependsOn map[string]any `json:"depends_on"`
	Ports     []struct {
		Host string `json:"host_ip"`
	} `json:"ports"`
	Volumes []struct {
		Type   string `json:"type"`
		Source string `json:"source"`
		Target string `json:"target"`
	} `json:"volumes"`
}

func composeConfig(t *testing.T, env map[string]string) ([]byte, error) {
	config := exec.Command(testenv.Need(t, "docker-compose"), "--env-file", os.DevNull, "config", "--format", "json")
	config.Dir, config.Env = testenv.Root(t), []string{"HOME=" + t.TempDir()}
	for name, value := range env {
		config.Env = append(config.Env, name+"="+value)
	}
	return config.CombinedOutput()
}

// A composition runs the services of docker-compose.yml as plain processes. Volumes
// become folders, and each service's ports become loopback ports.
type composition struct {
	*world
	services  map[string]service
	volumes   string
	addresses map[string]string // by service:port
	postgres  string
	started   map[string]*process
}

var (
	hostPort = regexp.MustCompile(`(nats\d|ledger\d|witness|0\.0\.0\.0|127\.0\.0\.1):(4222|6222|8222|8080)\b`)
	isOwn    = regexp.MustCompile(`^\d`)
)

func (c *composition) address(service, port string) string {
	if c.addresses[service+":"+port] == "" {
		c.addresses[service+":"+port] = natscluster.Address()
	}
	return c.addresses[service+":"+port]
}

// translate turns a value inside a service's container into one outside.
func (c *composition) translate(name, value string) string {
	if strings.HasPrefix(value, "postgres://") {
		return c.postgres
	}
	for _, v := range c.services[name].Volumes {
		place := v.Source
		if v.Type == "volume" {
			place = filepath.Join(c.volumes, v.Source)
			c.must(os.MkdirAll(place, 0o755))
		}
		if strings.HasPrefix(strings.Trim(value, `"`), v.Target) {
			return strings.Replace(value, v.Target, place, 1)
		}
	}
	return hostPort.ReplaceAllStringFunc(value, func(address string) string {
		host, port, _ := strings.Cut(address, ":")
		if isOwn.MatchString(host) {
			host = name
		}
		return c.address(host, port)
	})
}

func (c *composition) run(name string, command ...string) *process {
	env := []string{"PATH=" + programs + ":" + os.Getenv("PATH")}
	for key, value := range c.services[name].Environment {
		env = append(env, key+"="+c.translate(name, value))
	}
	path, args := program(filepath.Base(command[0])), make([]string, len(command)-1)
	if command[0] == "sh" {
		path = "sh"
	}
	for i, arg := range command[1:] {
		args[i] = c.translate(name, arg)
	}
	return spawn(c.T, env, path, args...)
}

// up starts a service once those that it depends on are healthy.
func (c *composition) up(name string) {
	s := c.services[name]
	if c.started[name] != nil || name == "postgres" {
		return
	}
	for other := range s.DependsOn {
		c.up(other)
	}
	for other := range s.DependsOn {
		c.awaitHealth(other)
	}
	entrypoint := map[string][]string{"rollbook": {"rollbook"}, "setup": {"sh", filepath.Join(testenv.Root(c), "deploy", "setup.sh")}}
	c.started[name] = c.run(name, append(entrypoint[s.Build.Target], s.Command...)...)
}

func (c *composition) awaitHealth(name string) {
	switch test := c.services[name].Healthcheck.Test; name {
	case "postgres":
	case "setup":
		c.started[name].expect(0)
	default:
		testenv.Eventually(c, name+" to be healthy", func() bool {
			if c.started[name].ended() {
				c.Fatalf("%s has ended: %s", name, c.started[name].said())
			}
			if test[1] != "wget" {
				return pause(c.Context(), 100*time.Millisecond) && c.run(name, test[1:]...).status() == 0
			}
			response, err := web.Get(c.translate(name, test[len(test)-1]))
			return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
		})
	}
}

func TestTheComposeFileRunsAsPlainProcesses(t *testing.T) {
	t.Parallel()
	w := &world{T: t, promises: newPromises(), drand: newDrand(t)}
	env := map[string]string{"ORIGIN": "example.org/compose", "DRAND": w.drand.url, "CHAIN": w.drand.chain}
	for _, name := range passwords {
		env[name] = "1e5" + rand.Text() // NATS must not take it for a number
	}
	for _, name := range passwords {
		password := env[name]
		env[name] = ""
		if out, err := composeConfig(t, env); err == nil || !strings.Contains(string(out), name) {
			t.Errorf("with no %s: %v: %.200s", name, err, out)
		}
		env[name] = password
	}
	var file struct {
		Services map[string]service `json:"services"`
	}
	if out, err := composeConfig(t, env); err != nil || json.Unmarshal(out, &file) != nil {
		t.Fatalf("%v: %s", err, out)
	}
	c := &composition{w, file.Services, t.TempDir(), map[string]string{}, pgtest.URL(t), map[string]*process{}}
	for name, s := range c.services {
		for _, port := range s.Ports {
			if port.Host != "127.0.0.1" {
				t.Errorf("%s has a port on %q", name, port.Host)
			}
		}
		if len(s.Volumes) == 0 || len(s.Healthcheck.Test) == 0 && name != "setup" {
			t.Errorf("%s lacks a volume or a health check", name)
		}
		c.up(name)
	}
	for name := range c.services {
		c.awaitHealth(name)
	}

	c.playOn()
	c.checkAccounts(env["NATS_MYSITE_PASSWORD"])
	c.checkAlerts()
}

func (c *composition) reach(name string) *ledger {
	l := c.addLedger(filepath.Join(c.volumes, name))
	l.process = c.started[name]
	l.url.Store(new("http://" + c.address(name, "8080")))
	return l
}

func (c *composition) playOn() {
	first, second := c.reach("ledger1"), c.reach("ledger2")
	c.policy = []string{"--policy", filepath.Join(c.volumes, "public", "policy")}
	c.token = first.addToken("site")
	stop := c.play(steady)
	c.awaitPlay()
	game := second.open(events.SchemeSealed, "")
	stop()
	testenv.Eventually(c, "a search to find the game", func() bool {
		return strings.Contains(second.get("/v1/games?server=site"), fmt.Sprintf(`"game":%d,`, game))
	})
	if !strings.Contains(first.said(), "sync_interval") {
		c.Errorf("the start does not say what it cannot check: %s", first.said())
	}

	// Compose runs the set-up again at every start.
	delete(c.started, "setup")
	c.up("setup")
	c.awaitHealth("setup")
	c.reach("mirror")
	c.check()
}

// checkAccounts holds the sample game server's login to what nats.conf says of it.
func (c *composition) checkAccounts(password string) {
	url := c.address("nats1", "4222")
	if conn, err := nats.Connect(url); err == nil {
		conn.Close()
		c.Error("NATS takes a client with no password")
	}
	conn, err := nats.Connect(url, nats.UserInfo("mysite", password), nats.CustomInboxPrefix("_INBOX.mysite"),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}))
	c.must(err)
	defer conn.Close()
	seal := []byte(sealOf(events.SchemeLive, ""))
	testenv.Eventually(c, "an entry over NATS", func() bool {
		answer, err := conn.Request("rollbook.commands.mysite", seal, 5*time.Second)
		return err == nil && strings.Contains(string(answer.Data), `"server":"mysite"`)
	})
	for _, subject := range []string{"rollbook.commands.site", "rollbook.log", "ledger.blocks"} {
		c.must(conn.Publish(subject, seal))
		testenv.Eventually(c, "a refusal of "+subject, func() bool { return strings.Contains(fmt.Sprint(conn.LastError()), subject) })
	}
}

// checkAlerts looks for each metric that the sample alerts and the manual name.
func (c *composition) checkAlerts() {
	for _, l := range c.ledgers[:2] {
		// A count of refusals appears with the first.
		l.call("/v1/events", c.token, `[{"kind":"roll","game":1,"n":9999}]`)
		l.call("/v1/events", "no token", "[]")
	}
	exported := c.ledgers[0].get("/metrics") + c.ledgers[1].get("/metrics")
	for _, file := range []string{"deploy/alerts.yml", "docs/operators.md"} {
		text, err := os.ReadFile(filepath.Join(testenv.Root(c), file))
		c.must(err)
		names := regexp.MustCompile(`\brollbook_[a-z_]+`).FindAllString(string(text), -1)
		for _, name := range names {
			if !regexp.MustCompile(`(?m)^` + name + `(_count)?[ {]`).MatchString(exported) {
				c.Errorf("%s names %s, which no ledger exports", file, name)
			}
		}
		if len(names) == 0 {
			c.Errorf("%s names no metric", file)
		}
	}
}
