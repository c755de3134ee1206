use crate::engine::Settings;

/// The settings that were given, one statement a line, in the real engine's names and language.
///
/// ```
/// use snapscope_core::{engine::Settings, tuning};
/// let settings = Settings::new("plasma")?.with("max_playback_drift", 0.04)?;
/// assert_eq!(tuning::as_code(&settings), "m_fMaxPlaybackDrift = 0.04f;\n");
/// # Ok::<(), snapscope_core::engine::SettingError>(())
/// ```
pub fn as_code(settings: &Settings) -> String {
    let mut code = String::new();
    for (spec, value) in settings.values() {
        if settings.given().any(|(key, _)| key == spec.key) {
            code += &settings.engine().statement(spec, &value);
            code.push('\n');
        }
    }
    code
}
