# pragma version ^0.4.1
# Judges commit to a score while the author is secret, and reveal it afterwards.

commits_end: public(immutable(uint256))
reveals_end: public(immutable(uint256))
names: public(HashMap[address, String[32]])
sealed: public(HashMap[address, bytes32])
revealed: public(HashMap[address, bool])
scores: public(HashMap[address, uint256])


@deploy
def __init__(judges: DynArray[address, 9], names: DynArray[String[32], 9], seconds: uint256):
    commits_end = block.timestamp + seconds
    reveals_end = commits_end + seconds
    for at: uint256 in range(len(judges), bound=9):
        self.names[judges[at]] = names[at]


@external
def commit(commitment: bytes32):
    assert len(self.names[msg.sender]) > 0, "not a judge"
    assert block.timestamp < commits_end, "too late to commit"
    assert self.sealed[msg.sender] == empty(bytes32), "already committed"
    # A copy is let in here: refusing it would let a quick copier lock the true owner out.
    self.sealed[msg.sender] = commitment


@external
def reveal(score: uint256, salt: String[64]):
    assert block.timestamp >= commits_end, "too early to reveal"
    assert block.timestamp < reveals_end, "too late to reveal"
    assert score <= 10, "a score is from 0 to 10"
    # The name is the sender's own, so nobody can open a commitment that they copied.
    digest: bytes32 = sha256(concat(self.names[msg.sender], "|", uint2str(score), "|", salt))
    assert digest == self.sealed[msg.sender], "not what this judge committed to"
    self.revealed[msg.sender] = True
    self.scores[msg.sender] = score
