//! Asking a person before a call runs.

mod question;

use std::sync::Arc;

use async_trait::async_trait;
use mpp_core::{Approval, Code, Error, PackageInfo, Result, Tool};

/// A call that waits for a person's yes. It displays as the question to put to them.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ApprovalRequest<'a> {
    /// The package, with the digest of the code that would run.
    pub package: &'a Arc<PackageInfo>,
    /// The tool.
    pub tool: &'a Tool,
    /// The JSON text that the tool would get, already checked against its schema.
    pub input: &'a str,
    /// Who is calling.
    pub caller: Option<&'a str>,
}

impl<'a> ApprovalRequest<'a> {
    /// For a host that kept a question, and now puts it to an [`Approver`].
    pub fn new(
        package: &'a Arc<PackageInfo>,
        tool: &'a Tool,
        input: &'a str,
        caller: Option<&'a str>,
    ) -> Self {
        Self { package, tool, input, caller }
    }
}

/// An [`Approver`]'s answer. As an approver itself, it gives that answer to every call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Run it.
    Approved,
    /// A person said no.
    Declined,
    /// A person will be asked, and the caller may then call again.
    Pending,
    /// There is no way to ask.
    Unavailable,
}

/// Asks a person about the calls that the policy marks `ask`. A call's deadline starts after the answer.
///
/// ```
/// use mpp_runtime::{ApprovalRequest, Approver, Call, Code, Runtime, Verdict, async_trait};
///
/// struct OnlyTheOwner;
///
/// #[async_trait]
/// impl Approver for OnlyTheOwner {
///     async fn approve(&self, request: ApprovalRequest<'_>) -> Verdict {
///         if request.caller == Some("owner") { Verdict::Approved } else { Verdict::Declined }
///     }
/// }
///
/// # #[tokio::main]
/// # async fn main() -> mpp_runtime::Result<()> {
/// let policy = "[approval]\n'*' = 'ask'".parse()?;
/// let runtime = Runtime::builder().policy(policy).approver(OnlyTheOwner).build();
/// let call = Call::new("ghost-browser", r#"{"html": "Noon"}"#).caller("visitor");
/// assert_eq!(runtime.call(call).await.result.unwrap_err().code, Code::DENIED);
/// # Ok(())
/// # }
/// ```
#[async_trait]
pub trait Approver: Send + Sync {
    /// Whether this call may run.
    async fn approve(&self, request: ApprovalRequest<'_>) -> Verdict;
}

#[async_trait]
impl Approver for Verdict {
    async fn approve(&self, _: ApprovalRequest<'_>) -> Verdict {
        *self
    }
}

#[async_trait]
impl<A: Approver + ?Sized> Approver for Arc<A> {
    async fn approve(&self, request: ApprovalRequest<'_>) -> Verdict {
        A::approve(self, request).await
    }
}

pub(crate) async fn require(
    rule: Approval,
    approver: &dyn Approver,
    request: ApprovalRequest<'_>,
) -> Result<()> {
    let name = || format!("{}/{}", request.package.name(), request.tool.name);
    match rule {
        Approval::Allow => Ok(()),
        Approval::Deny => Err(Error::denied(format!("the owner's policy denies {}", name()))
            .with_hint("in config.toml, remove the \"deny\" line that covers it under [approval]")),
        Approval::Ask => match approver.approve(request).await {
            Verdict::Approved => Ok(()),
            Verdict::Declined => {
                Err(Error::denied(format!("the call to {} was not approved", name())))
            }
            Verdict::Pending => Err(Error::new(
                Code::APPROVAL_PENDING,
                format!("{} is waiting for approval", name()),
            )),
            Verdict::Unavailable => Err(Error::denied(format!(
                "{} needs a person's approval, and this caller cannot ask for it",
                name()
            ))
            .with_hint(format!(
                "to allow it, add under [approval] in config.toml:\n\"{}\" = \"allow\"",
                name()
            ))),
        },
    }
}
