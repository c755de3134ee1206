//! Asks how to read a file that is not a capture.

use std::str::FromStr;

use anyhow::{Result, anyhow};
use egui::{ComboBox, Context, Grid, ScrollArea, Ui};

use super::{Dialog, field, footer, picker::typed_path};
use crate::{
    figures::plain,
    import::{self, Column, Decimal, Doubt, Flow, Role, Unit},
    window::{
        action::{Action, Actions},
        session::Session,
        source::{File, Origin, file_name},
        theme::Palette,
        worker::Job,
    },
};

/// The importers' options, as they are typed.
pub struct ImportOptions {
    file: File,
    flows: Vec<Flow>,
    finding_flows: Option<Job<Vec<Flow>>>,
    send_rate: String,
    fps: String,
    motion: String,
    counter: String,
    ping_interval: String,
    columns: String,
}

impl ImportOptions {
    pub fn new(file: &File, ctx: &Context) -> Self {
        let (path, options) = (file.path.clone(), &file.import);
        let text = |number: Option<f64>| number.map(|it| it.to_string()).unwrap_or_default();
        Self {
            file: file.clone(),
            flows: Vec::new(),
            finding_flows: Some(Job::spawn("flows", ctx, move |_| {
                import::flows(&path).unwrap_or_default()
            })),
            send_rate: text(options.send_rate),
            fps: file.fps.to_string(),
            motion: options.motion.as_ref().map(|it| it.display().to_string()).unwrap_or_default(),
            counter: options.counter.map(|it| it.to_string()).unwrap_or_default(),
            ping_interval: text(options.ping_interval),
            columns: Vec::from_iter(
                options.columns.iter().map(|it| format!("{}={}", it.role, it.name)),
            )
            .join("; "),
        }
    }

    fn fields(&mut self, ui: &mut Ui) {
        field(ui, "Send rate, Hz", &mut self.send_rate, "keep every packet");
        field(ui, "Frame rate", &mut self.fps, "for a file that has no frames");
        field(ui, "Motion", &mut self.motion, "a capture, or a CSV of t_s,entity,x,y,z");
        let options = &mut self.file.import;
        if let Some(busiest) = self.flows.first() {
            let flows = self.flows.iter().map(|flow| (flow.number.to_string(), flow.to_string()));
            choice(ui, "UDP flow", &mut options.flow, &busiest.to_string(), flows);
            field(
                ui,
                "Packet counter",
                &mut self.counter,
                "its offset in the payload, such as 2:u16le",
            );
            return;
        }
        field(ui, "Ping interval, s", &mut self.ping_interval, "as the log says");
        field(
            ui,
            "CSV columns",
            &mut self.columns,
            "by their names, or such as arrived=rx; sent=tx",
        );
        let units = [(Unit::S, "s"), (Unit::Ms, "ms"), (Unit::Us, "µs"), (Unit::Ns, "ns")];
        choice(ui, "CSV time unit", &mut options.time_unit, "worked out", units.into_iter());
        let marks = [(Decimal::Point, "point"), (Decimal::Comma, "comma")];
        choice(ui, "CSV decimal mark", &mut options.decimal, "worked out", marks.into_iter());
    }

    fn parsed(&self) -> Result<File> {
        fn filled(text: &str) -> Option<&str> {
            Some(text.trim()).filter(|text| !text.is_empty())
        }
        let rate = |name, text| {
            filled(text)
                .map(import::parse_rate)
                .transpose()
                .map_err(|help| anyhow!("{name}: {help}"))
        };
        let mut file = self.file.clone();
        file.fps = rate("Frame rate", &self.fps)?.unwrap_or(file.fps);
        file.import.send_rate = rate("Send rate", &self.send_rate)?;
        file.import.ping_interval = rate("Ping interval", &self.ping_interval)?;
        file.import.motion = filled(&self.motion).map(typed_path);
        file.import.counter = filled(&self.counter)
            .map(str::parse)
            .transpose()
            .map_err(|help| anyhow!("Packet counter: {help}"))?;
        let columns = self.columns.split(';').filter_map(filled).map(Column::from_str);
        file.import.columns =
            columns.collect::<Result<_, _>>().map_err(|help| anyhow!("CSV columns: {help}"))?;
        Ok(file)
    }
}

fn choice<T: Clone + PartialEq>(
    ui: &mut Ui,
    label: &str,
    value: &mut Option<T>,
    otherwise: &str,
    choices: impl Iterator<Item = (T, impl AsRef<str>)> + Clone,
) {
    let chosen = choices.clone().find(|(choice, _)| Some(choice) == value.as_ref());
    let label = ui.label(label);
    let list = ComboBox::from_id_salt(label.id).truncate().width(ui.available_width());
    let list = list.selected_text(chosen.as_ref().map_or(otherwise, |it| it.1.as_ref())).show_ui(
        ui,
        |ui| {
            choices.for_each(|(choice, name)| {
                _ = ui.selectable_value(value, Some(choice), name.as_ref())
            });
        },
    );
    list.response.labelled_by(label.id);
    ui.end_row();
}

impl Dialog for ImportOptions {
    fn title(&self) -> String {
        format!("How to read {}", file_name(&self.file.path))
    }

    fn width(&self) -> f32 {
        620.0
    }

    fn ui(&mut self, ui: &mut Ui, _: Option<&mut Session>, actions: &mut Actions) {
        self.flows.extend(Job::finished(&mut self.finding_flows).unwrap_or_default());
        Grid::new("import").num_columns(2).show(ui, |ui| self.fields(ui));
        match self.parsed() {
            Ok(file) => actions
                .extend(footer(ui, Some("Read again")).then_some(Action::Open(Origin::File(file)))),
            Err(error) => {
                ui.colored_label(Palette::of(ui).bad, error.to_string());
                footer(ui, None);
            }
        }
    }

    fn is_busy(&self) -> bool {
        self.finding_flows.is_some()
    }
}

/// Settles a doubt about a CSV.
pub struct WhichColumn {
    file: File,
    doubt: Doubt,
}

impl WhichColumn {
    pub fn new(file: &File, doubt: &Doubt) -> Self {
        Self { file: file.clone(), doubt: doubt.clone() }
    }
}

impl Dialog for WhichColumn {
    fn title(&self) -> String {
        let what = match self.doubt.role {
            Role::Arrived => "arrival time",
            Role::Sent => "send time",
            Role::Seq => "packet number",
            Role::Rtt => "round-trip time",
            Role::Delay => "one-way delay",
            Role::Bytes => "size",
        };
        format!("Which column is the {what}?")
    }

    fn ui(&mut self, ui: &mut Ui, _: Option<&mut Session>, actions: &mut Actions) {
        ui.weak(plain(&format!("{}: {}.", file_name(&self.file.path), self.doubt.question)));
        ScrollArea::vertical().max_height(300.0).show(ui, |ui| {
            ui.horizontal_wrapped(|ui| {
                let columns = self.doubt.columns.iter().map(|name| (plain(name), name.clone()));
                for (label, name) in columns.chain([("None of them".into(), String::new())]) {
                    if ui.button(label).clicked() {
                        let mut file = self.file.clone();
                        file.import.columns.retain(|column| column.role != self.doubt.role);
                        file.import.columns.push(Column { role: self.doubt.role, name });
                        actions.push(Action::Open(Origin::File(file)));
                    }
                }
            });
        });
        footer(ui, None);
    }
}
