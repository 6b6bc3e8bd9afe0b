FROM golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w" -o /image/usr/bin/rollbook ./cmd/rollbook \
    && mkdir /empty

# For docker-compose.yml: makes the keys, once. A new volume takes the owner of
# the folder that it is mounted on.
FROM busybox:1 AS setup
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /image /
COPY deploy/setup.sh /
RUN mkdir /ledger1 /ledger2 /witness /public && chown 65532:65532 /ledger1 /ledger2 /witness /public
USER 65532:65532
ENTRYPOINT ["sh", "/setup.sh"]

# rollbook alone. It has no private Postgres: give --postgres a URL, or off.
FROM scratch AS rollbook
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /image /
COPY --from=build --chown=65532:65532 /empty /data
COPY --from=build --chown=65532:65532 /empty /public
COPY --from=build --chown=65532:65532 /empty /tmp
USER 65532:65532
EXPOSE 8080
ENTRYPOINT ["/usr/bin/rollbook"]
