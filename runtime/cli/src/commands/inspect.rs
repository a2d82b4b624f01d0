//! `mpp inspect`.

use clap::Args;
use mpp_runtime::core::Fs;
use mpp_runtime::core::text::one_line;
use mpp_runtime::{Code, PackageInfo, Result, Runtime, Tool};
use serde_json::Value;

use crate::{arguments, terminal};

#[derive(Args)]
pub(crate) struct Inspect {
    /// A .mpp file, whose key need not be trusted, or an installed or built-in name
    #[arg(value_name = "FILE|NAME")]
    package: String,
    /// Print the manifest and the tools, with their schemas, as JSON
    #[arg(long)]
    json: bool,
}

impl Inspect {
    pub(super) fn execute(self, runtime: &Runtime) -> Result<()> {
        let package = match arguments::as_path(&self.package) {
            Some(path) => arguments::package_file(path)?.info().clone(),
            None => match runtime.package(&self.package) {
                Err(error) if error.code == Code::NOT_FOUND => {
                    runtime.load_builtin(&self.package).map_err(|_| error)?
                }
                installed => installed?.0.info().clone(),
            },
        };
        if self.json { terminal::json(&package) } else { describe(&package) }
    }
}

fn describe(package: &PackageInfo) -> Result<()> {
    let (about, limits) = (&package.manifest.package, &package.manifest.runtime);
    terminal::data(format_args!("{package}  {}\n", one_line(&about.description)))?;
    let facts = [
        ("authors", about.authors.join(", ")),
        ("license", about.license.clone().unwrap_or_default()),
        ("key", format!("{} ({})", package.key, package.key_id)),
        ("digest", package.digest.to_string()),
        ("permissions", package.manifest.permissions.to_string()),
        ("limits", format!("{}, {}", limits.memory, limits.timeout)),
    ];
    let facts = facts
        .into_iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(name, value)| [name.into(), value]);
    terminal::table(&facts.collect::<Vec<_>>())?;
    terminal::data(format_args!("\n{}", access_in_words(&package.access().in_words())))?;
    package.tools.iter().try_for_each(|tool| {
        terminal::data(format_args!(
            "\n{} ({})\n  {}",
            tool.name,
            tool.effect,
            one_line(&tool.description)
        ))?;
        terminal::table(&fields(tool))
    })
}

/// The top-level fields of a tool's input, with their descriptions.
fn fields(tool: &Tool) -> Vec<[String; 3]> {
    let schema = &tool.input_schema;
    let required = |name: &str| {
        schema["required"].as_array().is_some_and(|names| names.iter().any(|other| other == name))
    };
    let row = |(name, field): (&String, &Value)| {
        let name = if required(name) { format!("{name} (required)") } else { name.clone() };
        ["  ".into(), name, field["description"].as_str().unwrap_or_default().replace('\n', " ")]
    };
    schema["properties"].as_object().into_iter().flatten().map(row).collect()
}

/// What an owner should know before a package gets folders.
pub(super) fn folder_advice(package: &PackageInfo) -> Option<String> {
    (package.manifest.permissions.fs != Fs::Deny).then(|| {
        format!(
            "It sees nothing until you name a folder in config.toml:\n  [packages.{}]\n  \
             folders = {{ work = \"/path/to/folder\" }}\n\
             An agent could send what it reads there through a network tool, such as ghost-browser.\n\
             To narrow that, list the only hosts that tools may reach:\n  [network]\n  \
             allow = [\"docs.example\"]",
            package.name()
        )
    })
}

pub(super) fn access_in_words(abilities: &[String]) -> String {
    match abilities {
        [] => "It may only compute on its input.".into(),
        _ => format!("It may:\n  - {}", abilities.join("\n  - ")),
    }
}
