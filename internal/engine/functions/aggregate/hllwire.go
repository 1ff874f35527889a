package aggregate

import (
	"encoding/binary"
	"errors"
	"maps"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// A sketch is ZetaSketch's AggregatorStateProto, with a HyperLogLogPlusUniqueStateProto in field hllField.
const (
	typeField, valuesField, versionField, valueTypeField, hllField = 1, 2, 3, 4, 112

	sparseSizeField, precisionField, sparsePrecisionField, registersField, entriesField = 2, 3, 4, 5, 6

	hllVersion = 2
)

// compact returns the sparse entries in order, with only the highest rank of each register.
// It makes the sketch dense if they would take over three quarters of the registers' room.
func (s *hllSketch) compact() []uint32 {
	sorted, kept := slices.Sorted(maps.Keys(s.entries)), []uint32(nil)
	for i, entry := range sorted {
		if entry&s.rankFlag() == 0 || i+1 == len(sorted) || sorted[i+1]>>rankBits != entry>>rankBits {
			kept = append(kept, entry)
		}
	}
	if len(differences(kept)) > 3<<s.precision/4 {
		s.densify()
	}
	return kept
}

func differences(entries []uint32) (data []byte) {
	previous := uint32(0)
	for _, entry := range entries {
		data, previous = binary.AppendUvarint(data, uint64(entry-previous)), entry
	}
	return data
}

func appendNumber(data []byte, field protowire.Number, n uint64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(data, field, protowire.VarintType), n)
}

func appendBlock(data []byte, field protowire.Number, block []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(data, field, protowire.BytesType), block)
}

func (s *hllSketch) encode() []byte {
	var state []byte
	entries := s.compact()
	if s.registers == nil {
		state = appendNumber(state, sparseSizeField, uint64(len(entries)))
	}
	state = appendNumber(state, precisionField, uint64(s.precision))
	state = appendNumber(state, sparsePrecisionField, uint64(s.sparsePrecision))
	if s.registers == nil {
		state = appendBlock(state, entriesField, differences(entries))
	} else {
		state = appendBlock(state, registersField, s.registers)
	}
	data := appendNumber(nil, typeField, hllField)
	data = appendNumber(data, valuesField, s.values)
	data = appendNumber(data, versionField, hllVersion)
	data = appendNumber(data, valueTypeField, s.valueType)
	return appendBlock(data, hllField, state)
}

// message is the fields of a protocol buffer. One that is malformed has none.
type message struct {
	numbers map[protowire.Number]uint64
	blocks  map[protowire.Number][]byte
}

func decodeMessage(data []byte) message {
	m := message{map[protowire.Number]uint64{}, map[protowire.Number][]byte{}}
	for len(data) > 0 {
		field, wireType, length := protowire.ConsumeField(data)
		if length < 0 {
			return message{}
		}
		_, _, tagLength := protowire.ConsumeTag(data)
		switch wireType {
		case protowire.VarintType:
			m.numbers[field], _ = protowire.ConsumeVarint(data[tagLength:])
		case protowire.BytesType:
			m.blocks[field], _ = protowire.ConsumeBytes(data[tagLength:])
		}
		data = data[length:]
	}
	return m
}

var errInvalidHLL = errors.New("Invalid or incompatible sketch in HLL_COUNT")

func decodeHLL(data []byte) (*hllSketch, error) {
	outer := decodeMessage(data)
	state := decodeMessage(outer.blocks[hllField])
	precision, sparsePrecision := state.numbers[precisionField], state.numbers[sparsePrecisionField]
	registers, entries := state.blocks[registersField], state.blocks[entriesField]
	if outer.numbers[typeField] != hllField || outer.numbers[versionField] != hllVersion ||
		precision < minPrecision || precision > maxPrecision || sparsePrecision > maxSparsePrecision ||
		len(registers) > 0 && len(registers) != 1<<precision || len(entries) > 0 && sparsePrecision < precision {
		return nil, errInvalidHLL
	}
	s := &hllSketch{
		valueType: outer.numbers[valueTypeField], values: outer.numbers[valuesField],
		precision: int(precision), sparsePrecision: int(max(precision, sparsePrecision)),
	}
	if len(registers) > 0 {
		s.registers = registers
		return s, nil
	}
	s.entries = map[uint32]struct{}{}
	for entry := uint32(0); len(entries) > 0; {
		difference, length := binary.Uvarint(entries)
		if length <= 0 {
			return nil, errInvalidHLL
		}
		entry, entries = entry+uint32(difference), entries[length:]
		s.entries[entry] = struct{}{}
	}
	return s, nil
}
