//! The models that can be installed by name. Each comes from its maker's page, at a fixed revision.

use crate::files::{CONFIG, POOLING, TOKENIZER, WEIGHTS};

/// A model that can be installed by name.
pub struct Offered {
    pub name: &'static str,
    pub repository: &'static str,
    pub(crate) revision: &'static str,
    files: [PinnedFile; 4],
}

/// What a download must turn out to be.
pub(crate) struct PinnedFile {
    pub path: &'static str,
    pub size: u64,
    pub sha256: &'static str,
}

const fn pinned(path: &'static str, size: u64, sha256: &'static str) -> PinnedFile {
    PinnedFile { path, size, sha256 }
}

/// The first is the default. All are under the Apache 2.0 licence.
pub const OFFERED: [Offered; 3] = [
    Offered {
        name: "english",
        repository: "ibm-granite/granite-embedding-30m-english",
        revision: "9b5b096411652ec1189c68fcfb90d0a82c5b45af",
        files: [
            pinned(CONFIG, 683, "875a866ab8bd1bdf0aa304977ce49c03c97323546ea67cb24110c00214cff984"),
            pinned(POOLING, 191, "7fae3727656cff4a760964a58f1e4b31695c97c75d2e26346df32a87d494bbca"),
            pinned(TOKENIZER, 1_355_881, "33465117406b9007673e8ba283f7f1383d9b5094df947481af60eec94ed7d7bd"),
            pinned(WEIGHTS, 60_602_024, "3b1fcdc9c5eb954f603bc386474e321505ff29c6c67f21e3aa8db3d2d1a533cf"),
        ],
    },
    Offered {
        name: "multilingual",
        repository: "ibm-granite/granite-embedding-107m-multilingual",
        revision: "d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
        files: [
            pinned(CONFIG, 697, "aa3b6a5d1d6efeacdb844fb8ba773556463af2195003ad5e70a6f014d11be9cf"),
            pinned(POOLING, 191, "7fae3727656cff4a760964a58f1e4b31695c97c75d2e26346df32a87d494bbca"),
            pinned(TOKENIZER, 9_081_382, "7fc9e475f2ac473f070052d92b0c46ec2b91d9cd672935feb6fd837a65d33f78"),
            pinned(WEIGHTS, 214_000_232, "ae6f20cc5dc433041118c900b652d87532e1335dade78c37765f0b94d1161283"),
        ],
    },
    Offered {
        name: "minilm",
        repository: "sentence-transformers/all-MiniLM-L6-v2",
        revision: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        files: [
            pinned(CONFIG, 612, "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41"),
            pinned(POOLING, 190, "4be450dde3b0273bb9787637cfbd28fe04a7ba6ab9d36ac48e92b11e350ffc23"),
            pinned(TOKENIZER, 466_247, "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037"),
            pinned(WEIGHTS, 90_868_376, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"),
        ],
    },
];

impl Offered {
    /// The bytes to download.
    pub fn size(&self) -> u64 {
        self.files.iter().map(|file| file.size).sum()
    }

    pub(crate) fn file(&self, path: &str) -> &PinnedFile {
        self.files.iter().find(|file| file.path == path).expect("every file is pinned")
    }
}
