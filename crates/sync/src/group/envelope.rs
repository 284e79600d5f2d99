//! The one sealed and signed form of all that devices send, on the network and in a mailbox.

use ring::aead::{AES_256_GCM, Aad, LessSafeKey, Nonce, UnboundKey};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::keys::{DeviceId, PrivateKey, PublicKey, SIGNATURE_LEN, SigningKey, Voucher, WrappedKey};
use crate::codec::random;
use crate::merge::Writer;

const MAGIC: &[u8] = b"cliplog";
const VERSION: u8 = 1;
const SIGNING: &str = "cliplog sync 1 envelope";

/// Why a letter was not taken.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Refusal {
    /// It is cut or altered.
    Damaged,
    NewerFormat,
    Stranger,
    /// Its sender has been removed.
    Removed,
    /// It is for other devices, or for a key that is destroyed.
    NotForThisDevice,
    /// Its sender is a backup or a clone of a device that has gone another way.
    Forked,
    /// It has to wait for its sender's other streams.
    Early,
}

/// Anyone who has the envelope can read this.
#[derive(Serialize, Deserialize)]
pub struct Header {
    pub from: DeviceId,
    pub vouchers: Vec<Voucher>,
    /// They get no key, so this is how they learn of it.
    pub removed: Vec<DeviceId>,
    /// Each with its device, and the number of that device's key.
    keys: Vec<(Writer, u64, WrappedKey)>,
}

pub struct Recipient {
    pub id: DeviceId,
    /// Zero for the key of cards.
    pub key_number: u64,
    pub key: PublicKey,
}

/// One whose signature holds.
pub struct Envelope {
    pub header: Header,
    bytes: Vec<u8>,
    header_end: usize,
}

/// Each key seals one letter, so the nonce can be fixed.
fn cipher(secret: &[u8]) -> Option<(LessSafeKey, Nonce)> {
    let key = UnboundKey::new(&AES_256_GCM, secret).ok()?;
    Some((LessSafeKey::new(key), Nonce::assume_unique_for_key([0; 12])))
}

impl Envelope {
    pub fn seal(
        letter: &impl Serialize,
        key: &SigningKey,
        recipients: &[Recipient],
        vouchers: Vec<Voucher>,
        removed: Vec<DeviceId>,
    ) -> Vec<u8> {
        let secret = random::<32>();
        let wrap = |to: &Recipient| Some((to.id.writer(), to.key_number, to.key.wrap(&secret, key.id)?));
        let header =
            Header { from: key.id, vouchers, removed, keys: recipients.iter().filter_map(wrap).collect() };
        let bytes = postcard::to_io(&header, [MAGIC, &[VERSION]].concat()).expect("it is plain data");
        let header_end = bytes.len();
        let mut bytes = postcard::to_io(letter, bytes).expect("it is plain data");
        let (header, plain) = bytes.split_at_mut(header_end);
        let (cipher, nonce) = cipher(&secret).expect("the secret is as long as a key");
        let tag = cipher.seal_in_place_separate_tag(nonce, Aad::from(header), plain);
        bytes.extend(tag.expect("a letter is far under the cipher's limit").as_ref());
        Self::sign(&mut bytes, key);
        bytes
    }

    pub fn sign(bytes: &mut Vec<u8>, key: &SigningKey) {
        bytes.extend(key.sign(SIGNING, bytes));
    }

    pub fn verify(mut bytes: Vec<u8>) -> Result<Self, Refusal> {
        let rest = match bytes.strip_prefix(MAGIC) {
            Some([VERSION, rest @ ..]) => rest,
            Some([version, ..]) if *version > VERSION => return Err(Refusal::NewerFormat),
            _ => return Err(Refusal::Damaged),
        };
        let (header, rest) = postcard::take_from_bytes::<Header>(rest).or(Err(Refusal::Damaged))?;
        let header_end = bytes.len() - rest.len();
        let sealed_length = rest.len().checked_sub(SIGNATURE_LEN).ok_or(Refusal::Damaged)?;
        let signature = bytes.split_off(header_end + sealed_length);
        if !header.from.has_signed(SIGNING, &bytes, &signature) {
            return Err(Refusal::Damaged);
        }
        Ok(Self { header, bytes, header_end })
    }

    /// The number of the key that opens it for `device`.
    pub fn key_number_for(&self, device: DeviceId) -> Option<u64> {
        self.header.keys.iter().find(|(to, ..)| *to == device.writer()).map(|&(_, number, _)| number)
    }

    pub fn open<T: DeserializeOwned>(mut self, device: DeviceId, key: &PrivateKey) -> Option<T> {
        let (.., wrapped) = self.header.keys.iter().find(|(to, ..)| *to == device.writer())?;
        let secret = key.unwrap(wrapped, self.header.from)?;
        let (cipher, nonce) = cipher(&secret)?;
        let (header, sealed) = self.bytes.split_at_mut(self.header_end);
        let plain = cipher.open_in_place(nonce, Aad::from(header), sealed).ok()?;
        postcard::from_bytes(plain).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_its_recipient_opens_a_letter_and_no_change_goes_unseen() {
        let (sender, reader) = (SigningKey::generate(), SigningKey::generate().id);
        let (private, key) = PrivateKey::generate();
        let to = [Recipient { id: reader, key_number: 3, key }];
        let bytes = Envelope::seal(&"plain words", &sender, &to, Vec::new(), Vec::new());
        let open = |key| Envelope::verify(bytes.clone()).ok()?.open::<String>(reader, key);
        assert_eq!(open(&private).as_deref(), Some("plain words"));
        assert_eq!(open(&PrivateKey::generate().0), None);
        assert!(!bytes.windows(5).any(|part| part == b"plain"));
        for place in 0..bytes.len() {
            let mut altered = bytes.clone();
            altered[place] ^= 2;
            let expected = if place == MAGIC.len() { Refusal::NewerFormat } else { Refusal::Damaged };
            assert_eq!(Envelope::verify(altered).err(), Some(expected), "{place}");
            assert_eq!(Envelope::verify(bytes[..place].to_vec()).err(), Some(Refusal::Damaged), "{place}");
        }
    }
}
