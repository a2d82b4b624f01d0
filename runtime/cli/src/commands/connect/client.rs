//! Where each MCP client keeps its servers, and how it spells one.

use std::path::PathBuf;
use std::{env, fmt};

use clap::ValueEnum;
use mpp_runtime::core::text;
use mpp_runtime::{Code, Error, Result, files};
use serde_json::{Value, json};

use super::MAX_FILE;
use super::format::Format;

const SERVER: &str = "mpp";

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Client {
    /// Claude Code
    #[value(alias = "claude-code")]
    Claude,
    /// Claude Desktop
    ClaudeDesktop,
    /// The Codex command, app and editor extension
    Codex,
    /// Cursor
    Cursor,
    /// Visual Studio Code
    Vscode,
}

impl Client {
    /// The file that holds the servers for all of this user's projects.
    pub(super) fn file(self) -> Result<PathBuf> {
        let home = env::home_dir().ok_or_else(|| {
            Error::new(Code::USAGE, "this user has no home folder").with_hint("give --file")
        })?;
        let applications = if cfg!(target_os = "macos") {
            home.join("Library/Application Support")
        } else {
            variable("XDG_CONFIG_HOME").unwrap_or_else(|| home.join(".config"))
        };
        Ok(match self {
            Self::Claude => variable("CLAUDE_CONFIG_DIR").unwrap_or(home).join(".claude.json"),
            Self::ClaudeDesktop => applications.join("Claude/claude_desktop_config.json"),
            Self::Codex => {
                variable("CODEX_HOME").unwrap_or_else(|| home.join(".codex")).join("config.toml")
            }
            Self::Cursor => home.join(".cursor/mcp.json"),
            Self::Vscode => applications.join("Code/User/mcp.json"),
        })
    }

    pub(super) fn format(self) -> Format {
        if matches!(self, Self::Codex) { Format::Toml } else { Format::Json }
    }

    fn servers_key(self) -> &'static str {
        match self {
            Self::Claude | Self::ClaudeDesktop | Self::Cursor => "mcpServers",
            Self::Codex => "mcp_servers",
            Self::Vscode => "servers",
        }
    }

    /// The server's entry in the text of this client's file, or null.
    pub(super) fn entry(self, text: &str) -> Result<Value> {
        Ok(self.format().parse(text)?[self.servers_key()][SERVER].clone())
    }

    /// A whole file that has the server and nothing else.
    pub(super) fn configuration(
        self,
        program: &str,
        arguments: Value,
        variables: Vec<(&str, String)>,
    ) -> Value {
        let mut entry = match self {
            Self::Claude | Self::Cursor | Self::Vscode => json!({ "type": "stdio" }),
            Self::ClaudeDesktop | Self::Codex => json!({}),
        };
        entry["command"] = program.into();
        entry["args"] = arguments;
        for (name, value) in variables {
            entry["env"][name] = value.into();
        }
        json!({ self.servers_key(): { SERVER: entry } })
    }

    /// The program that this client starts as `mpp`, if it is connected.
    pub(crate) fn program(self) -> Result<Option<PathBuf>> {
        let path = self.file()?;
        let bytes = files::read_optional(&path, MAX_FILE)?.unwrap_or_default();
        let entry = text::decode(&bytes).and_then(|text| self.entry(&text));
        Ok(entry.map_err(|error| error.about(path.display()))?["command"].as_str().map(Into::into))
    }
}

impl fmt::Display for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Claude => "Claude Code",
            Self::ClaudeDesktop => "Claude Desktop",
            Self::Codex => "Codex",
            Self::Cursor => "Cursor",
            Self::Vscode => "VS Code",
        })
    }
}

pub(super) fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|path| !path.is_empty()).map(PathBuf::from)
}
