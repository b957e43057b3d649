//go:build unix

package keeper

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"syscall"
)

// order is a message to a keeper. One without a Spec kills the live command.
type order struct {
	Spec *Spec
	Tag  string
}

// report is a message from a keeper. An order to start gets one with Error or
// nothing in it, then one with Exit, and the last has Gone.
type report struct {
	Error string `json:",omitempty"`
	Exit  *int   `json:",omitempty"`
	Gone  bool   `json:",omitempty"`
}

// passed is the number of files that come with a Spec: script, output, errors and input.
const passed = 4

func socket(f *os.File) (*net.UnixConn, error) {
	defer f.Close()
	conn, err := net.FileConn(f)
	if err != nil {
		return nil, err
	}
	unix, ok := conn.(*net.UnixConn)
	if !ok {
		return nil, fmt.Errorf("%s is not a Unix socket", f.Name())
	}
	return unix, nil
}

// send writes an order after its length, to which the files are attached.
func send(conn *net.UnixConn, o order, files ...*os.File) error {
	body, err := json.Marshal(o)
	if err != nil {
		return err
	}
	var rights []byte
	if len(files) > 0 {
		fds := make([]int, len(files))
		for i, f := range files {
			fds[i] = int(f.Fd()) // which also makes it blocking, as commands expect
		}
		rights = syscall.UnixRights(fds...)
	}
	message := append(binary.BigEndian.AppendUint32(nil, uint32(len(body))), body...)
	n, _, err := conn.WriteMsgUnix(message, rights, nil)
	if err == nil && n < len(message) {
		_, err = conn.Write(message[n:])
	}
	return err
}

func receive(conn *net.UnixConn) (o order, files []*os.File, err error) {
	length, control := make([]byte, 4), make([]byte, syscall.CmsgSpace(4*passed))
	n, controlled, _, _, err := conn.ReadMsgUnix(length, control)
	if err != nil {
		return o, nil, err
	}
	if messages, _ := syscall.ParseSocketControlMessage(control[:controlled]); len(messages) > 0 {
		fds, _ := syscall.ParseUnixRights(&messages[0]) // the caller counts the files
		for _, fd := range fds {
			files = append(files, os.NewFile(uintptr(fd), "passed"))
		}
	}
	if _, err := io.ReadFull(conn, length[n:]); err != nil {
		return o, files, err
	}
	body := make([]byte, binary.BigEndian.Uint32(length))
	if _, err := io.ReadFull(conn, body); err != nil {
		return o, files, err
	}
	err = json.Unmarshal(body, &o)
	return o, files, err
}
