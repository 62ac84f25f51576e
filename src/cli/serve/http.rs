//! HTTP on loopback, for whoever has the URL and no one else.

use std::net::{Ipv4Addr, TcpListener};
use std::panic::{AssertUnwindSafe, catch_unwind};

use tiny_http::{Header, Method, Request, Response};

use crate::cli::error::Error;
use crate::render::text::printable;

/// Any other name is a site that has pointed its own at this machine. The port is free, since a tunnel changes it.
const OWN_HOSTS: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];
pub(super) const TEXT: &str = "text/plain; charset=utf-8";

/// Nothing is loaded from elsewhere, the token is not passed on, and no other site can embed an answer.
const HEADERS: [(&str, &str); 5] = [
    (
        "Content-Security-Policy",
        "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; \
         connect-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
    ),
    ("Referrer-Policy", "no-referrer"),
    ("Cross-Origin-Resource-Policy", "same-origin"),
    ("X-Content-Type-Options", "nosniff"),
    ("Cache-Control", "no-store"),
];

pub(super) struct Reply {
    pub content_type: &'static str,
    pub content: Vec<u8>,
}

/// Takes the path below the token and the query. `None` says that there is no such path.
type Handler<'a> = dyn Fn(&str, &str) -> Result<Option<Reply>, Error> + Sync + 'a;

pub(super) struct Listener {
    server: tiny_http::Server,
    token: String,
}

impl Listener {
    pub fn bind(port: u16) -> Result<Self, Error> {
        let bind = || {
            let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
            // Connections inherit this. Without it, the end of an answer waits 40 ms for an acknowledgement.
            socket2::SockRef::from(&socket).set_tcp_nodelay(true)?;
            tiny_http::Server::from_listener(socket, None)
        };
        let server =
            bind().map_err(|error| Error::Other(format!("cannot listen on port {port}: {error}")))?;
        let mut secret = [0; 16];
        getrandom::fill(&mut secret)
            .map_err(|error| Error::Other(format!("cannot make a token: {error}")))?;
        Ok(Self { server, token: format!("{:032x}", u128::from_le_bytes(secret)) })
    }

    pub fn url(&self) -> String {
        format!("http://{}/{}/", self.server.server_addr(), self.token)
    }

    /// Each request has a thread of its own, so none waits for a slow question or a slow reader.
    pub fn serve(&self, handler: &Handler) -> Result<(), Error> {
        std::thread::scope(|scope| {
            loop {
                let request =
                    self.server.recv().map_err(|error| Error::Other(format!("stopped serving: {error}")))?;
                // If there is no thread to be had, dropping the request answers it with a 500.
                _ = std::thread::Builder::new().spawn_scoped(scope, move || self.respond(request, handler));
            }
        })
    }

    fn respond(&self, request: Request, handler: &Handler) {
        let (status, reply) = match self.reply(&request, handler) {
            Ok(reply) => (200, reply),
            Err((status, message)) => {
                (status, Reply { content_type: TEXT, content: (message + "\n").into() })
            }
        };
        let mut response =
            Response::from_data(reply.content).with_status_code(status).with_chunked_threshold(usize::MAX);
        for (name, value) in HEADERS.into_iter().chain([("Content-Type", reply.content_type)]) {
            if let Ok(header) = Header::from_bytes(name, value) {
                response.add_header(header);
            }
        }
        // A page that has moved on closes its connection, and that is no fault.
        _ = request.respond(response);
    }

    /// A refusal is a status and a message.
    fn reply(&self, request: &Request, handler: &Handler) -> Result<Reply, (u16, String)> {
        let (path, query) = request.url().split_once('?').unwrap_or((request.url(), ""));
        let path = self.below_token(path).filter(|_| has_own_host(request));
        let path = path.ok_or((403, "use the URL that calldot serve printed".into()))?;
        if !matches!(request.method(), Method::Get | Method::Head) {
            return Err((405, "only GET and HEAD are answered".into()));
        }
        match catch_unwind(AssertUnwindSafe(|| handler(path, query))) {
            Ok(Ok(Some(reply))) => Ok(reply),
            Ok(Ok(None)) => Err((404, "there is no such file; try graph.svg, flame.svg or top.json".into())),
            Ok(Err(error)) => {
                Err((400, error.lines().iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n")))
            }
            Err(_) => Err((500, "calldot has a fault; its standard error says more".into())),
        }
    }

    fn below_token<'a>(&self, path: &'a str) -> Option<&'a str> {
        let (token, rest) = path.strip_prefix('/')?.split_once('/')?;
        // Every byte is compared, so that the time taken does not say how much of a guess was right.
        let difference = token.bytes().zip(self.token.bytes()).fold(0, |bits, (a, b)| bits | (a ^ b));
        (token.len() == self.token.len() && difference == 0).then_some(rest)
    }
}

fn has_own_host(request: &Request) -> bool {
    let hosts: Vec<&Header> = request.headers().iter().filter(|header| header.field.equiv("Host")).collect();
    let [host] = hosts[..] else { return false };
    let name = match host.value.as_str().rsplit_once(':') {
        Some((name, port)) if port.parse::<u16>().is_ok() => name,
        _ => host.value.as_str(),
    };
    OWN_HOSTS.iter().any(|own| own.eq_ignore_ascii_case(name))
}
