use crate::{
    engine::{Kind, SettingSpec, Settings},
    event::Value,
};

/// The settings that were given, one statement a line, in the real engine's names and language.
///
/// ```
/// use snapscope_core::{engine::Settings, tuning};
/// let settings = Settings::new("plasma")?.with("max_playback_drift", 0.04)?;
/// assert_eq!(tuning::as_code(&settings), "m_fMaxPlaybackDrift = 0.04f;\n");
/// # Ok::<(), snapscope_core::engine::SettingError>(())
/// ```
pub fn as_code(settings: &Settings) -> String {
    let is_given = |(spec, _): &(&SettingSpec, _)| settings.given().any(|it| it.0 == spec.key);
    let line = |(spec, value)| statement(settings.engine().name, spec, &value) + "\n";
    settings.values().filter(is_given).map(line).collect()
}

fn statement(engine: &str, spec: &SettingSpec, value: &Value) -> String {
    let name = spec.native_name;
    let number = value.as_number().filter(|_| spec.kind == Kind::Number);
    match (engine, name, number) {
        // What cannot be assigned is a transport, a template or a constructor's argument.
        _ if name.contains(' ') => format!("// {name}: {value}"),
        (_, "BufferSize" | "serverFPS", _) => format!("// {name}: {value}"),
        ("fixed" | "steady", _, Some(number)) => format!("settings.set({name:?}, {number:?})?;"),
        ("plasma", "m_InterpolationDelay", Some(seconds)) => {
            format!("{name} = plTime::MakeFromMilliseconds({:?});", (seconds * 1e9).round() / 1e6)
        }
        ("geckos", "interpolationBuffer", _) => format!("{name}.set({value});"),
        ("geckos", "vault.setMaxSize", _) => format!("{name}({value});"),
        ("plasma" | "vkm" | "mirror-classic" | "mirror-timeline", _, Some(number)) => {
            format!("{name} = {number:?}f;")
        }
        _ => format!("{name} = {value};"),
    }
}
