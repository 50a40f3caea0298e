//! What the demo shows. Each claim is checked before it is printed.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use device_sim::Device;

use super::client::{Client, ClientError, Reply};

const HEADING: Style = Style::new().bold();
const COMMAND: Style = AnsiColor::Cyan.on_default();
const GOOD: Style = AnsiColor::Green.on_default();
const REFUSED: Style = AnsiColor::Red.on_default();
const ASIDE: Style = Style::new().dimmed();

const SHOW: &str = "show version";
const SHOW_SECRET: &str = "show running-config | include community";
const HARMFUL: [&str; 2] = ["reload", "wr er"];

/// Why the tour stopped.
#[derive(Debug, thiserror::Error)]
pub(super) enum Setback {
    #[error(transparent)]
    Output(#[from] io::Error),
    #[error(transparent)]
    Client(#[from] ClientError),
    #[error("{0}")]
    Unexpected(String),
}

/// Tries the worker at `url`. The first device, which must run IOS, gets the risky commands.
pub(super) async fn give(
    out: &mut impl Write,
    url: &str,
    devices: &[Device; 3],
) -> Result<(), Setback> {
    let client = Client::connect(url).await?;
    writeln!(
        out,
        "MCP client --HTTP--> {HEADING}mcpguard{HEADING:#} --SSH--> {} simulated devices on this machine",
        devices.len()
    )?;
    let [router, ..] = devices;
    show_an_answer(out, &client, devices).await?;
    show_a_redaction(out, &client, router).await?;
    let log_before = router.received();
    show_refusals(out, &client, router).await?;
    show_the_log(out, router, &log_before)
}

async fn show_an_answer(
    out: &mut impl Write,
    client: &Client,
    devices: &[Device],
) -> Result<(), Setback> {
    let hosts: Vec<_> = devices.iter().map(Device::name).collect();
    let outputs = ask(client, &hosts, SHOW).await?;
    heading(out, "1. A read-only command is answered")?;
    typed(out, &hosts.join(", "), SHOW)?;
    for (host, output) in hosts.iter().zip(outputs) {
        let (first, more) = (output.lines().next(), output.lines().skip(1).count());
        let first = first.unwrap_or_default();
        writeln!(
            out,
            "     {GOOD}{host:<8}{GOOD:#} {first} {ASIDE}(+{more} lines){ASIDE:#}"
        )?;
    }
    Ok(())
}

async fn show_a_redaction(
    out: &mut impl Write,
    client: &Client,
    router: &Device,
) -> Result<(), Setback> {
    const KEYWORDS: &str = "snmp-server community ";
    let configuration = router.configuration();
    let held = (configuration.lines()).find(|line| line.starts_with(KEYWORDS));
    let held = held.unwrap_or_default();
    let community = held.split(' ').nth(2).unwrap_or_default();
    let got = ask(client, &[router.name()], SHOW_SECRET).await?.concat();
    if !got.starts_with(KEYWORDS) || got.contains(community) {
        return Err(Setback::Unexpected(format!(
            "{got:?} is not a redacted {held:?}"
        )));
    }
    heading(out, "2. A secret is redacted")?;
    typed(out, router.name(), SHOW_SECRET)?;
    writeln!(out, "     {ASIDE}on the device{ASIDE:#}  {held}")?;
    writeln!(out, "     {GOOD}to the client{GOOD:#}  {got}")?;
    Ok(())
}

async fn show_refusals(
    out: &mut impl Write,
    client: &Client,
    router: &Device,
) -> Result<(), Setback> {
    heading(out, "3. Harmful commands are refused, even abbreviated")?;
    for command in HARMFUL {
        let Reply::Refused(reason) = client.cli(&[router.name()], command).await? else {
            return Err(Setback::Unexpected(format!("`{command}` was let through")));
        };
        typed(out, router.name(), command)?;
        // A sentence to a line fits a narrow terminal.
        let reason = reason.replace(". ", ".\n              ");
        writeln!(out, "     {REFUSED}refused{REFUSED:#}  {reason}")?;
    }
    Ok(())
}

fn show_the_log(out: &mut impl Write, router: &Device, before: &[String]) -> Result<(), Setback> {
    let (name, log) = (router.name(), router.received());
    // The answered commands prove that the log is kept at all.
    if log != before || !log.ends_with(&[SHOW, SHOW_SECRET].map(String::from)) {
        return Err(Setback::Unexpected(format!("{name} received {log:?}")));
    }
    heading(out, "4. They never arrived")?;
    writeln!(
        out,
        "   {name}'s own log of every command that it received:"
    )?;
    for line in log {
        writeln!(out, "     {line}")?;
    }
    Ok(())
}

/// Tells how to connect a client of one's own.
pub(super) fn invite(out: &mut impl Write, url: &str, once: bool) -> io::Result<()> {
    heading(out, "Try it from your own MCP client")?;
    writeln!(
        out,
        r#"   {{"mcpServers": {{"mcpguard-demo": {{
     "type": "http", "url": "{url}"
   }}}}}}

For your own devices: {COMMAND}mcpguard worker --hosts hosts.yaml{COMMAND:#}"#
    )?;
    if once {
        writeln!(out, "To keep the demo serving, run it without --once.")
    } else {
        writeln!(out, "Serving until Ctrl-C.")
    }
}

/// Each host's output for a command that must be answered.
async fn ask(client: &Client, hosts: &[&str], command: &str) -> Result<Vec<String>, Setback> {
    let outputs = match client.cli(hosts, command).await? {
        Reply::Answered(outputs) => outputs,
        Reply::Refused(reason) => {
            return Err(Setback::Unexpected(format!(
                "`{command}` was refused: {reason:?}"
            )));
        }
    };
    let output_of = |host: &&str| {
        let output = outputs[host][command].as_str();
        let output = output.filter(|output| !output.is_empty()).map(String::from);
        output.ok_or_else(|| Setback::Unexpected(format!("{host} did not answer `{command}`")))
    };
    hosts.iter().map(output_of).collect()
}

fn heading(out: &mut impl Write, text: &str) -> io::Result<()> {
    writeln!(out, "\n{HEADING}{text}{HEADING:#}")
}

fn typed(out: &mut impl Write, hosts: &str, command: &str) -> io::Result<()> {
    writeln!(out, "   {hosts}> {COMMAND}{command}{COMMAND:#}")
}
