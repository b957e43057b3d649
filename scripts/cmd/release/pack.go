package main

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

//go:embed installer.nsi
var installerScript string

// pack returns the names of the files that it makes in out.
func (t target) pack(staged, out, version string) ([]string, error) {
	name := fmt.Sprintf("muyu-%s-%s-%s", version, t.os, t.arch)
	// An archive unpacks into one folder of its own name.
	parent := staged + "-archive"
	if err := errors.Join(os.Mkdir(parent, 0o755), os.Rename(staged, filepath.Join(parent, name))); err != nil {
		return nil, err
	}
	if t.os != "windows" {
		return []string{name + ".tar.gz"}, create(filepath.Join(out, name+".tar.gz"), os.DirFS(parent), writeTar)
	}
	return []string{name + ".zip", name + "-setup.exe"}, errors.Join(
		create(filepath.Join(out, name+".zip"), os.DirFS(parent), writeZip),
		makeInstaller(filepath.Join(out, name+"-setup.exe"), filepath.Join(parent, name), version))
}

func create(path string, files fs.FS, write func(io.Writer, fs.FS) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(write(file, files), file.Close())
}

func writeZip(to io.Writer, files fs.FS) error {
	archive := zip.NewWriter(to)
	return errors.Join(archive.AddFS(files), archive.Close())
}

// writeTar records neither the builder's account nor their umask.
func writeTar(to io.Writer, files fs.FS) error {
	packed := gzip.NewWriter(to)
	archive := tar.NewWriter(packed)
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		header := &tar.Header{Name: name, Mode: 0o644, Size: info.Size(), ModTime: info.ModTime()}
		if info.Mode()&0o100 != 0 {
			header.Mode = 0o755
		}
		content, err := fs.ReadFile(files, name)
		if err := errors.Join(err, archive.WriteHeader(header)); err != nil {
			return err
		}
		_, err = archive.Write(content)
		return err
	})
	return errors.Join(err, archive.Close(), packed.Close())
}

func makeInstaller(path, files, version string) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	lines, err := removals(os.DirFS(files))
	if err != nil {
		return err
	}
	cmd := exec.Command("makensis", "-V2", "-WX", "-INPUTCHARSET", "UTF8", "-DVERSION="+version, "-DFILES="+files, "-DOUT="+path, "-")
	cmd.Stdin = strings.NewReader(strings.Replace(installerScript, "; REMOVALS", lines, 1))
	_, err = output(cmd)
	return err
}

// removals are the uninstaller's lines for each file, and for each folder after its files.
func removals(files fs.FS) (lines string, err error) {
	err = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		verb := "Delete"
		if entry.IsDir() {
			verb = "RMDir"
		}
		lines = verb + ` "$INSTDIR\` + strings.ReplaceAll(name, "/", `\`) + "\"\n" + lines
		return nil
	})
	return lines, err
}
