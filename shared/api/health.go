package api

// ListServices is what `muyu status` shows.
var ListServices = declare[None, ServiceList](Spec{
	Name: "service.list", Scope: Read, Owner: "ui", Route: "GET /api/services",
	Doc: "Say which of this home's services are running.",
})

// ServiceList has every service, running or not.
type ServiceList struct {
	Services []ServiceState `json:"services"`
}

// ServiceState has a PID while the service is ready.
type ServiceState struct {
	Name string `json:"name"`
	PID  int    `json:"pid,omitempty"`
	Addr string `json:"addr,omitempty"`
}
