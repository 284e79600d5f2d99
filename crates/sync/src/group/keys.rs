//! A device's keys: Ed25519 to sign, and HPKE on X25519 to be sent the key of a letter.

use hpke::aead::ChaCha20Poly1305;
use hpke::kdf::HkdfSha256;
use hpke::kem::X25519HkdfSha256;
use hpke::{Deserializable, Kem, OpModeR, OpModeS, Serializable};
use ring::signature::{ED25519, Ed25519KeyPair, KeyPair, UnparsedPublicKey};
use serde::{Deserialize, Serialize};

use crate::codec::random;
use crate::merge::Writer;

type Exchange = X25519HkdfSha256;

pub const SIGNATURE_LEN: usize = 64;
const VOUCHING: &str = "cliplog sync 1 voucher";

/// A device's public signing key, which is also its address on the network.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct DeviceId(pub [u8; 32]);

impl DeviceId {
    pub(crate) fn writer(self) -> Writer {
        Writer::from_be_bytes(self.0.as_chunks().0[0])
    }

    pub(super) fn has_signed(self, purpose: &str, message: &[u8], signature: &[u8]) -> bool {
        let digest = blake3::derive_key(purpose, message);
        UnparsedPublicKey::new(&ED25519, self.0).verify(&digest, signature).is_ok()
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct SigningKey {
    pub seed: [u8; 32],
    pub id: DeviceId,
}

impl SigningKey {
    pub fn generate() -> Self {
        Self::from_seed(random())
    }

    pub fn from_seed(seed: [u8; 32]) -> Self {
        let public = pair_of(&seed).public_key().as_ref().try_into();
        Self { seed, id: DeviceId(public.expect("a public key has 32 bytes")) }
    }

    pub fn sign(&self, purpose: &str, message: &[u8]) -> Vec<u8> {
        pair_of(&self.seed).sign(&blake3::derive_key(purpose, message)).as_ref().to_vec()
    }

    pub fn vouch_for(&self, device: DeviceId) -> Voucher {
        Voucher { by: self.id, signature: self.sign(VOUCHING, &device.0) }
    }
}

fn pair_of(seed: &[u8; 32]) -> Ed25519KeyPair {
    Ed25519KeyPair::from_seed_unchecked(seed).expect("any 32 bytes are a seed")
}

/// Lets a new device be known to members that have not heard of it yet.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Voucher {
    pub by: DeviceId,
    signature: Vec<u8>,
}

impl Voucher {
    pub fn is_for(&self, device: DeviceId) -> bool {
        self.by.has_signed(VOUCHING, &device.0, &self.signature)
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct PublicKey([u8; 32]);

#[derive(Clone, Serialize, Deserialize)]
pub struct PrivateKey([u8; 32]);

/// A letter's key, for one device.
#[derive(Serialize, Deserialize)]
pub struct WrappedKey {
    encapsulated: [u8; 32],
    sealed: Vec<u8>,
}

impl PrivateKey {
    pub fn generate() -> (Self, PublicKey) {
        let (private, public) = Exchange::derive_keypair(&random::<32>());
        (Self(private.to_bytes().into()), PublicKey(public.to_bytes().into()))
    }

    pub fn unwrap(&self, wrapped: &WrappedKey, from: DeviceId) -> Option<Vec<u8>> {
        let key = Deserializable::from_bytes(&self.0).ok()?;
        let encapsulated = Deserializable::from_bytes(&wrapped.encapsulated).ok()?;
        let open = hpke::single_shot_open::<ChaCha20Poly1305, HkdfSha256, Exchange>;
        open(&OpModeR::Base, &key, &encapsulated, &from.0, &wrapped.sealed, &[]).ok()
    }
}

impl PublicKey {
    /// `None` where this is no usable key.
    pub fn wrap(&self, secret: &[u8], from: DeviceId) -> Option<WrappedKey> {
        let key = Deserializable::from_bytes(&self.0).ok()?;
        let seal = hpke::single_shot_seal::<ChaCha20Poly1305, HkdfSha256, Exchange>;
        let (encapsulated, sealed) = seal(&OpModeS::Base, &key, &from.0, secret, &[]).ok()?;
        Some(WrappedKey { encapsulated: encapsulated.to_bytes().into(), sealed })
    }
}
