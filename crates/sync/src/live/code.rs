//! What a person carries from one device to the other: a short code, or a ticket that holds it.

use std::fmt;

use cliplog_protocol::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::codec::{encode, random_number};
use crate::group::{Addresses, DeviceId};

const TICKET_PREFIX: &str = "cliplog1";
const PUBLIC_PARTS: u64 = 100;
const SECRETS: u64 = 100_000_000;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Code {
    /// Is announced on the network, to tell one invitation from another.
    pub public_part: u8,
    /// Is never sent. A guess at it uses the invitation up.
    secret: u32,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Invitation {
    pub code: Code,
    /// A ticket says where the inviter is.
    pub inviter: Option<(DeviceId, Addresses)>,
}

impl Code {
    pub fn generate() -> Self {
        Self {
            public_part: (random_number() % PUBLIC_PARTS) as u8,
            secret: (random_number() % SECRETS) as u32,
        }
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:02}-{:04}-{:04}", self.public_part, self.secret / 10_000, self.secret % 10_000)
    }
}

impl Invitation {
    /// It ends in a checksum, so that a mistake in copying it does not use the invitation up.
    pub fn ticket(&self) -> String {
        let bytes = encode(self);
        let checksum = hex::encode(&blake3::hash(&bytes).as_bytes()[..2]);
        format!("{TICKET_PREFIX}{}{checksum}", hex::encode(&bytes))
    }

    /// Spaces, line breaks and dashes do not count.
    pub fn parse(typed: &str) -> Result<Self> {
        let plain = typed.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        if let Some(digits) = plain.strip_prefix(TICKET_PREFIX) {
            let invitation =
                hex::decode(digits).ok().and_then(|bytes| postcard::from_bytes::<Self>(&bytes).ok());
            let whole = invitation.filter(|invitation| invitation.ticket() == plain);
            return whole.ok_or_else(|| Error::invalid("ticket", "a part of it is missing or mistyped"));
        }
        let number = plain.parse::<u64>().ok().filter(|_| plain.len() == 10);
        let problem = "it has ten digits, such as 12-3456-7890, and a ticket starts with cliplog1";
        let number = number.ok_or_else(|| Error::invalid("code", problem))?;
        Ok(Self {
            code: Code { public_part: (number / SECRETS) as u8, secret: (number % SECRETS) as u32 },
            inviter: None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_and_a_ticket_are_read_as_people_pass_them_on() {
        let code = Code { public_part: 7, secret: 120_034 };
        for typed in ["07-0012-0034", "07 0012 0034", "0700120034\n", "07–0012–0034"] {
            assert!(Invitation::parse(typed).is_ok_and(|read| read.code == code), "{typed}");
        }
        let ticket = Invitation { code, inviter: Some((DeviceId([9; 32]), Addresses::default())) }.ticket();
        let wrapped = format!(" {}\r\n{}", &ticket[..40], ticket[40..].to_uppercase());
        assert!(Invitation::parse(&wrapped).is_ok_and(|read| read.code == code && read.inviter.is_some()));
        for wrong in
            ["", "7-0012-0034", "07-0012-003x", &ticket[..ticket.len() - 2], &ticket.replace("09", "08")]
        {
            assert!(Invitation::parse(wrong).is_err(), "{wrong}");
        }
    }
}
