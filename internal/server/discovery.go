package server

import (
	"net/http"
	"slices"
	"strings"

	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/server/wire"
)

// discoveryPaths are where clients that build themselves from a description of the API, such as bq, ask for it.
var discoveryPaths = []string{"/$discovery/rest", "/discovery/v1/apis/bigquery/v2/rest"}

// lackingMethods are described too, so that such a client calls them and is refused by name.
var lackingMethods = []method{
	{"datasets.undelete", "POST", datasetPath + ":undelete", "", nil},
	{"models.get", "GET", datasetPath + "/models/{modelId}", "", nil},
	{"models.patch", "PATCH", datasetPath + "/models/{modelId}", "", nil},
	{"models.delete", "DELETE", datasetPath + "/models/{modelId}", "", nil},
	{"routines.getIamPolicy", "POST", routinePath + ":getIamPolicy", "", nil},
	{"routines.setIamPolicy", "POST", routinePath + ":setIamPolicy", "", nil},
	{"rowAccessPolicies.list", "GET", tablePath + "/rowAccessPolicies", "pageSize pageToken", nil},
	{"rowAccessPolicies.insert", "POST", tablePath + "/rowAccessPolicies", "", nil},
	{"rowAccessPolicies.batchDelete", "POST", tablePath + "/rowAccessPolicies:batchDelete", "", nil},
	{"rowAccessPolicies.get", "GET", tablePath + "/rowAccessPolicies/{policyId}", "", nil},
	{"rowAccessPolicies.update", "PUT", tablePath + "/rowAccessPolicies/{policyId}", "", nil},
	{"rowAccessPolicies.delete", "DELETE", tablePath + "/rowAccessPolicies/{policyId}", "force", nil},
	{"rowAccessPolicies.getIamPolicy", "POST", tablePath + "/rowAccessPolicies/{policyId}:getIamPolicy", "", nil},
}

// These types are as much of the format of Google's API Discovery Service as a client needs to make calls.
type (
	description struct {
		Kind             string                       `json:"kind"`
		DiscoveryVersion string                       `json:"discoveryVersion"`
		ID               string                       `json:"id"`
		Name             string                       `json:"name"`
		Version          string                       `json:"version"`
		Protocol         string                       `json:"protocol"`
		RootURL          string                       `json:"rootUrl"`
		ServicePath      string                       `json:"servicePath"`
		BasePath         string                       `json:"basePath"`
		BaseURL          string                       `json:"baseUrl"`
		Parameters       map[string]described         `json:"parameters"`
		Schemas          map[string]described         `json:"schemas"`
		Resources        map[string]describedResource `json:"resources"`
	}
	describedResource struct {
		Methods map[string]describedMethod `json:"methods"`
	}
	describedMethod struct {
		ID             string               `json:"id"`
		HTTPMethod     string               `json:"httpMethod"`
		Path           string               `json:"path"`
		Parameters     map[string]described `json:"parameters"`
		ParameterOrder []string             `json:"parameterOrder"`
		Request        *described           `json:"request,omitempty"`
		Response       *described           `json:"response,omitempty"`
		MediaUpload    *describedUpload     `json:"mediaUpload,omitempty"`
	}
	describedUpload struct {
		Accept    []string                     `json:"accept"`
		Protocols map[string]describedProtocol `json:"protocols"`
	}
	describedProtocol struct {
		Multipart bool   `json:"multipart"`
		Path      string `json:"path"`
	}
	// described is a parameter, a schema, or a reference to one.
	described struct {
		Ref        string               `json:"$ref,omitempty"`
		Type       string               `json:"type,omitempty"`
		Location   string               `json:"location,omitempty"`
		Required   bool                 `json:"required,omitempty"`
		Repeated   bool                 `json:"repeated,omitempty"`
		Properties map[string]described `json:"properties,omitempty"`
	}
)

// discovery serves a description of some methods, at the address by which it was asked for. It leaves every body open.
func discovery(methods []method) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		root, service := "http://"+r.Host+"/", apiPrefix[1:]+"/"
		api := description{
			Kind: "discovery#restDescription", DiscoveryVersion: "v1", ID: "bigquery:v2", Name: "bigquery", Version: "v2", Protocol: "rest",
			RootURL: root, ServicePath: service, BasePath: "/" + service, BaseURL: root + service,
			Parameters: urlParameters(slices.Concat([]string{"alt", "fields", "key", "prettyPrint", "quotaUser"}, lackingParameters)),
			Schemas: map[string]described{
				"Request":  {Type: "object"},
				"Response": {Type: "object", Properties: map[string]described{"nextPageToken": {Type: "string"}}},
			},
			Resources: map[string]describedResource{},
		}
		for _, m := range slices.Concat(lackingMethods, methods) {
			resource, name, _ := strings.Cut(m.id, ".")
			if api.Resources[resource].Methods == nil {
				api.Resources[resource] = describedResource{map[string]describedMethod{}}
			}
			api.Resources[resource].Methods[name] = m.describe()
		}
		wire.WriteJSON(w, http.StatusOK, api)
	}
}

var pathParameter = lazy.Regexp(`\{(\w+)\}`)

func (m method) describe() describedMethod {
	d := describedMethod{ID: "bigquery." + m.id, HTTPMethod: m.verb, Path: m.path[1:],
		Parameters: urlParameters(strings.Fields(m.parameters))}
	if _, verb, _ := strings.Cut(m.path, ":"); strings.Contains(verb, "Iam") { // These take the whole path as one parameter.
		d.Path = "{+resource}:" + verb
	}
	for _, match := range pathParameter().FindAllStringSubmatch(strings.Replace(d.Path, "+", "", 1), -1) {
		d.ParameterOrder = append(d.ParameterOrder, match[1])
		d.Parameters[match[1]] = described{Type: "string", Location: "path", Required: true}
	}
	if m.verb != http.MethodDelete {
		d.Response = &described{Ref: "Response"}
	}
	if m.verb != http.MethodDelete && m.verb != http.MethodGet && m.id != "jobs.cancel" {
		d.Request = &described{Ref: "Request"}
	}
	if m.id == "jobs.insert" {
		path := "/upload" + apiPrefix + m.path
		d.MediaUpload = &describedUpload{[]string{"*/*"}, map[string]describedProtocol{
			"simple": {true, path}, "resumable": {true, "/resumable" + path},
		}}
	}
	return d
}

var booleanParameters = []string{
	"all", "allUsers", "autodetect_schema", "deleteContents", "force", "formatOptions.useInt64Timestamp", "prettyPrint",
}

func urlParameters(names []string) map[string]described {
	parameters := map[string]described{}
	for _, name := range names {
		parameter := described{Type: "string", Location: "query", Repeated: name == "stateFilter"}
		if slices.Contains(booleanParameters, name) {
			parameter.Type = "boolean"
		}
		parameters[name] = parameter
	}
	return parameters
}
