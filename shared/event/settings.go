package event

// TypeSettingsSaved names the event of saving settings.
var TypeSettingsSaved = define[SettingsSaved]("settings.saved", 1, "A file of settings is saved or removed through Muyu. Its text is never in the log.")

// SettingsSaved means that defaults, models, presets or servers may have changed.
type SettingsSaved struct {
	File string `json:"file"` // in the home
}
