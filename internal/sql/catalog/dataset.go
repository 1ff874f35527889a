package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/sql/sqlerr"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// DefaultLocation is where a dataset is unless it says otherwise, and where every job is said to run.
const DefaultLocation = "US"

// locationPattern goes by the form of a region's name, so that a new region is not refused.
var locationPattern = lazy.Regexp(`(?i)^(us|eu|[a-z]+-(central|north|south|east|west){1,2}\d+|(aws|azure)-[a-z0-9-]+)$`)

// CheckLocation refuses what cannot name a region or multi-region. The empty name is for none.
func CheckLocation(location string) error {
	if location != "" && !locationPattern().MatchString(location) {
		return fmt.Errorf("Invalid location %q: it must be US, EU or a region such as europe-west1", location)
	}
	return nil
}

// Place settles where a new dataset is, given the location of the job that creates it, which may be empty.
func (d *Dataset) Place(job string) error {
	d.Location = cmp.Or(d.Location, job)
	if job != "" && !strings.EqualFold(d.Location, job) {
		return fmt.Errorf("The location %s of the dataset does not match the location %s of the job", d.Location, job)
	}
	return nil
}

// Dataset describes a dataset. Once shared it is immutable.
type Dataset struct {
	Name     Name
	Location string
	// Authorized are the views, routines and datasets that may read this one.
	Authorized []Authorization
	Metadata
}

// IsHidden reports whether lists leave the dataset out.
func (d *Dataset) IsHidden() bool { return strings.HasPrefix(d.Name.Dataset, "_") }

// ErrLocationChange is the error for moving a dataset.
var ErrLocationChange = errors.New("The location of a dataset cannot be changed")

// AlterOption applies an option of ALTER SCHEMA.
func (d *Dataset) AlterOption(option Option) error {
	if option.Name == locationOption {
		return ErrLocationChange
	}
	return d.SetOption(option)
}

// SetOption applies an option of CREATE SCHEMA. Those that would change what SQL computes are unsupported.
func (d *Dataset) SetOption(option Option) (err error) {
	switch v := option.Value; {
	case option.Name == locationOption:
		d.Location, err = option.text()
		err = cmp.Or(err, CheckLocation(d.Location))
	case option.Name == TimeTravelOption && v.Kind() == value.Int64 && (v.Int64()%24 != 0 || v.Int64() < 48 || v.Int64() > 168):
		err = option.mustBe("a multiple of 24 from 48 to 168")
	case option.Name == TableExpirationOption && option.isOutside(1.0/24, math.Inf(1)):
		err = option.mustBe("at least one hour")
	case option.Name == DefaultPartitionExpirationOption && option.isOutside(0, math.Inf(1)):
		err = option.mustBe("positive")
	case option.Name == CaseInsensitiveOption && option.isTrue(),
		option.Name == RoundingOption && v.Kind() == value.String && v.Str() != RoundHalfAway:
		err = sqlerr.Unsupportedf("the option %s on a dataset", option.Name)
	default:
		err = cmp.Or(DatasetOptions.CheckValue(option), d.setOption(option))
	}
	return err
}
