package codertest

import (
	"encoding/json"
	"net/http"
	"strings"

	"github.com/coder/coder/v2/codersdk"
)

// A call is a request, and what the guards have found out about it.
type call struct {
	*http.Request
	caller *user
	org    codersdk.Organization
}

// A reply is a status and a body. The zero reply is none: a guard returns it to let a call through.
type reply struct {
	status int
	body   any
}

// answers reports whether the reply ends the call.
func (r reply) answers() bool { return r.status != 0 }

func (r reply) send(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(r.status)
	if r.body != nil {
		_ = json.NewEncoder(w).Encode(r.body)
	}
}

// A handler answers a call. One that only checks it, such as signedIn, is called a guard.
type handler func(*call) reply

// route adds a route under /api/v2. The guards run in their order, and h runs if none of them has answered.
func (s *Server) route(pattern string, h handler, guards ...handler) {
	s.mux.HandleFunc(strings.Replace(pattern, "/", "/api/v2/", 1), func(w http.ResponseWriter, r *http.Request) {
		c := &call{Request: r}
		for _, guard := range guards {
			if refusal := guard(c); refusal.answers() {
				refusal.send(w)
				return
			}
		}
		h(c).send(w)
	})
}

// withBody decodes a request's JSON for h.
func withBody[T any](h func(*call, T) reply) handler {
	return func(c *call) reply {
		var req T
		if err := json.NewDecoder(c.Body).Decode(&req); err != nil {
			return message(http.StatusBadRequest, "Request body must be valid JSON.")
		}
		return h(c, req)
	}
}

// withObject hands h the object that a call names, or answers 404.
func withObject[T any](lookup func(*call) *T, h func(*call, *T) reply) handler {
	return func(c *call) reply {
		if object := lookup(c); object != nil {
			return h(c, object)
		}
		return notFound()
	}
}

func ok(body any) reply { return reply{http.StatusOK, body} }

func created(body any) reply { return reply{http.StatusCreated, body} }

func noContent() reply { return reply{status: http.StatusNoContent} }

func message(status int, text string) reply {
	return reply{status, codersdk.Response{Message: text}}
}

func invalid(field string) reply {
	fields := []codersdk.ValidationError{{Field: field, Detail: "not valid"}}
	return reply{http.StatusBadRequest, codersdk.Response{Message: "Validation failed.", Validations: fields}}
}

func badRequest(message, detail string) reply {
	return reply{http.StatusBadRequest, codersdk.Response{Message: message, Detail: detail}}
}

func notFound() reply {
	return message(http.StatusNotFound, "Resource not found or you do not have access to this resource")
}

func noRoute(*call) reply { return message(http.StatusNotFound, "Route not found.") }
