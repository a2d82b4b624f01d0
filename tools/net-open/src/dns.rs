use std::io::{Read, Write};
use std::net::IpAddr;
use std::time::Instant;

use hickory_proto::op::{Message, MessageType, OpCode, Query};
use hickory_proto::rr::{DNSClass, Name, RData, Record, RecordType};
use mpp_net::{keep_within, room};
use mpp_sdk::{Error, Result, context, json_len, sha256};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ROUTE;
use crate::socket::{self, Peer, failure};

const MAX_ALIASES: usize = 16;
/// What the output takes beside its records.
const FRAME: usize = 1536;
const STATUSES: [&str; 6] = ["NOERROR", "FORMERR", "SERVFAIL", "NXDOMAIN", "NOTIMP", "REFUSED"];

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Input {
    /// The name to look up, or an IP address to look up in reverse.
    name: String,
    /// The record type, such as A, AAAA, CNAME, MX, NS, TXT, SOA, SRV, CAA or HTTPS. By default A, or PTR for an address.
    r#type: Option<String>,
    /// The server to ask, as host or host:port. By default the owner's dns_server setting.
    server: Option<String>,
    /// Ask over TLS, by default on port 853.
    #[serde(default)]
    tls: bool,
    /// The most time for everything. By default 10000.
    #[schemars(range(min = 1))]
    timeout_ms: Option<u64>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Output {
    route: &'static str,
    /// The server that answered.
    url: String,
    name: String,
    r#type: String,
    /// Such as NOERROR, NXDOMAIN or SERVFAIL.
    pub(crate) status: String,
    authoritative: bool,
    /// The records of the name, and of the aliases that it leads to.
    answers: Vec<Entry>,
    authority: Vec<Entry>,
    /// How many answers were left out because they are not about the question.
    unrelated: usize,
    /// The size of the whole reply.
    bytes: usize,
    /// The SHA-256 of the whole reply.
    sha256: String,
    /// Whether records are missing, for lack of room here or at the server.
    truncated: bool,
}

#[derive(Serialize, JsonSchema)]
struct Entry {
    name: String,
    r#type: String,
    ttl: u32,
    data: String,
}

pub(crate) fn run(input: Input) -> Result<Output> {
    let question = question(&input.name, input.r#type.as_deref())?;
    let server = server(input.server).ok_or_else(|| {
        Error::invalid_input("give `server`, since no resolver is chosen for you").with_hint(
            "the owner can name one as dns_server under [packages.net-open.settings] in config.toml",
        )
    })?;
    ask(&question, &server, input.tls, socket::deadline(input.timeout_ms))
}

/// The caller's server, or else the owner's.
pub(crate) fn server(given: Option<String>) -> Option<String> {
    given.or_else(|| context::setting("dns_server"))
}

pub(crate) fn question(name: &str, kind: Option<&str>) -> Result<Query> {
    let (mut name, usual_kind) = match name.trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(address) => (Name::from(address), "PTR"),
        Err(_) => (parse_name(name)?, "A"),
    };
    name.set_fqdn(true);
    let kind = kind.unwrap_or(usual_kind).to_ascii_uppercase();
    match kind.parse() {
        Ok(RecordType::AXFR) => Err(Error::invalid_input("zone transfers are not supported")),
        Ok(kind) => Ok(Query::query(name, kind)),
        Err(_) => Err(Error::invalid_input(format!("`{kind:.40}` is not a record type"))),
    }
}

fn parse_name(text: &str) -> Result<Name> {
    let name = match url::Host::parse(text) {
        Ok(url::Host::Domain(ascii)) => Name::from_ascii(ascii).ok(),
        _ => None,
    };
    name.ok_or_else(|| Error::invalid_input(format!("`{text:.300}` is not a domain name")))
}

pub(crate) fn ask(question: &Query, server: &str, tls: bool, deadline: Instant) -> Result<Output> {
    let peer = Peer::parse(server, if tls { 853 } else { 53 }, tls)?;
    let mut query = Message::new(fastrand::u16(..), MessageType::Query, OpCode::Query);
    query.metadata.recursion_desired = true;
    query.add_query(question.clone());
    let sent = query.to_vec().map_err(|cause| Error::invalid_input(cause.to_string()))?;
    let received = exchange(&mut peer.connect(deadline)?, &sent).map_err(failure)?;
    let reply = Message::from_vec(&received).map_err(|cause| bad_reply(&format!("{cause}")))?;
    check(&query, &reply)?;

    let mut answers: Vec<_> = related(question, &reply.answers).map(Entry::from).collect();
    let mut authority: Vec<_> = reply.authorities.iter().map(Entry::from).collect();
    let unrelated = reply.answers.len() - answers.len();
    let room = room().saturating_sub(FRAME);
    let is_cut = keep_within(&mut answers, room)
        | keep_within(&mut authority, room.saturating_sub(json_len(&answers)));
    let code = u16::from(reply.metadata.response_code);
    Ok(Output {
        route: ROUTE,
        url: peer.to_string(),
        name: question.name.to_ascii(),
        r#type: question.query_type.to_string(),
        status: STATUSES.get(usize::from(code)).map_or(format!("RCODE{code}"), |&name| name.into()),
        authoritative: reply.metadata.authoritative,
        answers,
        authority,
        unrelated,
        bytes: received.len(),
        sha256: sha256(&received),
        truncated: is_cut || reply.metadata.truncation,
    })
}

/// On TCP, each message follows its length in two bytes.
fn exchange(stream: &mut (impl Read + Write), query: &[u8]) -> std::io::Result<Vec<u8>> {
    stream.write_all(&[&(query.len() as u16).to_be_bytes(), query].concat())?;
    stream.flush()?;
    let mut length = [0; 2];
    stream.read_exact(&mut length)?;
    let mut reply = vec![0; u16::from_be_bytes(length).into()];
    stream.read_exact(&mut reply)?;
    Ok(reply)
}

fn check(query: &Message, reply: &Message) -> Result<()> {
    let (asked, said) = (&query.metadata, &reply.metadata);
    if said.message_type != MessageType::Response || said.op_code != asked.op_code {
        Err(bad_reply("it is not a response"))
    } else if said.id != asked.id {
        Err(bad_reply("it has another query's id"))
    } else if reply.queries != query.queries {
        Err(bad_reply(&format!("it does not repeat the question ({})", said.response_code)))
    } else {
        Ok(())
    }
}

/// The records that answer `question`, directly or through aliases.
fn related<'r>(question: &Query, records: &'r [Record]) -> impl Iterator<Item = &'r Record> {
    let alias = |name: &Name| {
        records.iter().find_map(|record| match &record.data {
            RData::CNAME(alias) if record.name == *name => Some(alias.0.clone()),
            _ => None,
        })
    };
    let names: Vec<_> =
        std::iter::successors(Some(question.name.clone()), alias).take(MAX_ALIASES).collect();
    let wanted = question.query_type;
    records.iter().filter(move |record| {
        let kinds = [wanted, RecordType::CNAME];
        (wanted == RecordType::ANY || kinds.contains(&record.record_type()))
            && record.dns_class == DNSClass::IN
            && names.contains(&record.name)
    })
}

impl From<&Record> for Entry {
    fn from(record: &Record) -> Self {
        Self {
            name: record.name.to_ascii(),
            r#type: record.record_type().to_string(),
            ttl: record.ttl,
            data: record.data.to_string(),
        }
    }
}

fn bad_reply(cause: &str) -> Error {
    Error::new("bad_reply", format!("the server's reply is refused: {cause:.200}"))
}
