//! `calldot serve`: the other commands, and the report's page, over HTTP.

mod http;
mod page;
mod request;
mod store;

use std::path::PathBuf;

use clap::Args;

use super::annotate::source_folders;
use super::error::{Error, warn};
use super::line::{CommandLine, Typed};
use super::output::{browser, print};
use super::question::Question;
use super::shared::{Profiles, Reading};
use http::{Listener, Reply};
use request::Parameters;
use store::Store;

/// Explore profiles in the browser: click a function, get its graph
///
/// Prints a URL, and serves until it is interrupted. Only this machine can connect, and only with that URL.
/// Below it, graph.svg, flame.svg, top.json and their kin take the commands' long options as parameters.
#[derive(Args)]
#[command(after_help = "\
Examples:
  calldot serve perf.data --open
  calldot serve runs/ --port 8080 --own-code
  curl \"${URL}graph.json?focus=parse&threshold=0.5\"")]
pub(super) struct ServeCommand {
    #[command(flatten)]
    typed: Typed,
    #[command(flatten)]
    profiles: Profiles,
    /// Listen on this port of 127.0.0.1; 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Server")]
    port: u16,
    /// Show the page in the browser
    #[arg(long, help_heading = "Server")]
    open: bool,
    /// The title [default: the names of the profiles]
    #[arg(long, value_name = "TEXT", help_heading = "Server")]
    title: Option<String>,
    /// Look for sources under this folder too; only these and the current one are quoted; repeatable
    #[arg(long, value_name = "FOLDER", help_heading = "Source")]
    source_dir: Vec<PathBuf>,
    /// The executable or library to take source lines from [default: the one that the profile names]
    #[arg(long, value_name = "FILE", help_heading = "Source")]
    binary: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    question: Question,
}

struct Server {
    /// How it was started. Every request is a change to this.
    started: CommandLine,
    store: Store,
    /// Where a function's source may come from.
    source_dirs: Vec<PathBuf>,
    binary: Option<PathBuf>,
}

impl ServeCommand {
    pub fn run(self) -> Result<(), Error> {
        // What is quick to check is checked before a long read.
        source_folders(&self.source_dir)?;
        let listener = Listener::bind(self.port)?;
        let store = Store::load(self.reading, self.profiles.paths, self.question.metric.clone())?;
        for warning in store.study(&store.everything(), self.question.query())?.warnings() {
            warn(warning);
        }
        let mut started = self.typed.line("serve");
        started.remove("port");
        started.remove("open");
        let server = Server { started, store, source_dirs: self.source_dir, binary: self.binary };

        let url = listener.url();
        print(&|out| writeln!(out, "{url}"))?;
        if self.open {
            // Some browsers do not return until they are closed.
            std::thread::spawn(move || {
                if let Err(error) = browser::open(url.as_ref()) {
                    warn(format!("no browser would open the page: {error}"));
                }
            });
        }
        listener.serve(&|path, query| server.reply(path, Parameters::parse(query)))
    }
}

impl Server {
    /// `None` if there is nothing at `path`.
    fn reply(&self, path: &str, parameters: Parameters) -> Result<Option<Reply>, Error> {
        if path.is_empty() {
            return self.page().map(Some);
        }
        if let Some(part) = path.strip_prefix("page/") {
            return self.part(part, parameters);
        }
        let Some((command, content_type)) = request::file_called(path) else { return Ok(None) };
        let request = self.request(command, path, parameters)?;
        let asked = request.parse()?;
        let (format, query) = (asked.format()?, asked.shared().question.query());
        let detail = asked.detail()?;
        let study = match detail.sites {
            Some(_) => self.store.study_afresh(&request.inputs, query, detail)?,
            None => self.store.study(&request.inputs, query)?,
        };
        Ok(Some(Reply { content_type, content: asked.answer(&study, format)?.content }))
    }
}
