package event

// TypeTodoUpdated names the event of a session's todo list.
var TypeTodoUpdated = define[TodoUpdated]("todo.updated", 1, "The session's todo list is replaced. It is finished when `done` equals a `total` above 0.")

// TodoUpdated is the whole list. The counts are data, so they outlast an erased body.
type TodoUpdated struct {
	Total int `json:"total"`
	Done  int `json:"done"`
	Body  struct {
		Items []Todo `json:"items,omitempty"`
	} `json:"-"`
}

// Todo is one item of a list.
type Todo struct {
	Text   string     `json:"text"`
	Status TodoStatus `json:"status"`
}

// TodoStatus is how far an item has come.
type TodoStatus string

// Values lists the statuses.
func (TodoStatus) Values() []string { return []string{"pending", "doing", "done"} }
