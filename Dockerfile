# The runtime images that `make packages` embeds, for those who would rather build them with Docker:
#   docker build --target function .
#   docker build --target provider .
FROM --platform=$BUILDPLATFORM golang:1.26.8 AS source
WORKDIR /src
COPY go.mod go.sum ./
RUN --mount=type=cache,target=/go/pkg/mod go mod download
COPY . .
ARG TARGETOS TARGETARCH
ENV CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH

FROM source AS build-function
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    go build -buildvcs=false -ldflags '-s -w' -o /function ./fn

FROM source AS build-provider
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    go build -buildvcs=false -ldflags '-s -w' -o /provider ./provider

FROM source AS authorities
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    GOOS= GOARCH= go run ./hack/authorities >/ca-certificates.crt

FROM scratch AS provider
COPY --from=authorities /ca-certificates.crt /etc/ssl/certs/
COPY --from=build-provider /provider /provider
USER 65532:65532
ENTRYPOINT ["/provider"]

FROM scratch AS function
COPY --from=build-function /function /function
USER 65532:65532
ENTRYPOINT ["/function"]
