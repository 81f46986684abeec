/* Well-known bit tricks, each with what it claims. Run: pleat --dialect c examples/c/bit-tricks.c */

int v, x, y;
unsigned u, a, b, m;
uint8_t byte;
_Bool f;

// The sign, and whether two signs differ.
:prove v >> (sizeof(int) * CHAR_BIT - 1) => -(v < 0)
:prove (v != 0) | (v >> 31) => (v > 0) - (v < 0)
:prove (x ^ y) < 0 => x < 0 != y < 0

// abs, min and max without a branch.
int const mask = v >> sizeof(int) * CHAR_BIT - 1;
:prove (v + mask) ^ mask => abs(v)
:prove y ^ ((x ^ y) & -(x < y)) => x < y ? x : y
:prove x ^ ((x ^ y) & -(x < y)) => x < y ? y : x

// The lowest set bit.
:prove u && !(u & (u - 1)) => __builtin_popcount(u) == 1
:prove u & -u => 1u << __builtin_ctz(u) if u != 0
:prove u ^ (u & -u) => u & (u - 1)

// Choices without a branch.
:prove a ^ ((-f ^ a) & m) => f ? a | m : a & ~m
:prove (v ^ -f) + f => f ? -v : v
:prove a ^ ((a ^ b) & m) => a & ~m | b & m

// The mean, without overflow.
:prove (a & b) + ((a ^ b) >> 1) => (unsigned)(((uint64_t)a + b) / 2)

// Rounding up to a multiple of 64.
:prove (u + 63) & ~63u => (u + 63) / 64 * 64

// Sign extension from five bits.
:prove ((byte & 037) ^ 16) - 16 => (int8_t)(byte << 3) >> 3

// ASCII.
:prove (unsigned)(byte - '0') < 10 => '0' <= byte && byte <= '9'
:prove byte | ' ' => byte - 'A' + 'a' if byte >= 'A' && byte <= 'Z'

// A zero byte in a word.
:prove !!((u - 0x01010101U) & ~u & 0x80808080U) => !(u & 0xff && u & 0xff00 && u & 0xff0000 && u & 0xff000000)

// Parity, by a table in a constant.
uint16_t half;
unsigned p = half;
p ^= p >> 8;
p ^= p >> 4;
p &= 0xf;
:prove (0x6996 >> p) & 1 => __builtin_parity(half)

// Counting bits in parallel.
uint8_t c = byte - ((byte >> 1) & 0x55);
c = (c & 0x33) + ((c >> 2) & 0x33);
:prove (c + (c >> 4)) & 0x0F => __builtin_popcount(byte)

// Reversing a byte with one multiplication. `bitreverse` is pleat's.
:prove (uint8_t)((byte * 0x0202020202ULL & 0x010884422010ULL) % 1023) => bitreverse(byte)

// Rounding up to a power of two.
unsigned n = u;
n--;
n |= n >> 1;
n |= n >> 2;
n |= n >> 4;
n |= n >> 8;
n |= n >> 16;
n++;
:prove n => 2u << (31 - __builtin_clz(u - 1)) if u > 1
