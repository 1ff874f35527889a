package profile

import (
	"slices"
	"strings"

	"github.com/bqproof/bqproof/internal/base/lazy"
)

var (
	// personalWords count as whole words of a name.
	personalWords = wordSet(`
		fname lname nick handle login initials mail tel mobile cell fax contact
		addr street city town zip postal lat lon lng latitude longitude coordinate ip ipv mac imei idfa gaid cookie
		dob born age sex race ssn sin nino tin npi mrn licence license plate vin
		iban bic swift card pan cvv pin wage income pay
		health medical condition disease drug disability political marital
		pwd passwd token credential hash signature
		user customer client member employee person people student
		owner author assignee manager agent rep driver sender recipient reviewer approver
		comment note message body bio text`)
	// personalStems count anywhere in a name, since many are written without breaks.
	personalStems = wordSet(`
		email phone address postcode zipcode birth gender ethnic religio nationality orientation passport
		salary diagnos medicat patient password secret apikey creditcard cardnum accountn taxid nationalid socialsec
		userid customerid`)
	// impersonalKinds are what has a name, and is no person.
	impersonalKinds = wordSet(`
		event status state type category product item plan table dataset column job task step stage metric country currency channel`)
	personalDescription = lazy.Regexp(`(?i)\b(pii|phi|gdpr|personal|personally|sensitive|confidential)\b`)
)

// personalValue matches what marks a column as personal, whatever its name: a mail address, an IP address,
// the digits of a phone, card or account, a UUID, or two capitalised words.
const personalValue = `@|\d+\.\d+\.\d+\.\d+|[[:xdigit:]]*:[[:xdigit:]]*:|(\d[ ()./-]*){7}|[[:xdigit:]]{8}-|\p{Lu}\pL*\p{Ll}[ ,.]+\p{Lu}`

// looksPersonal judges a column by its path and its description. It errs towards yes, which costs only a rule.
func looksPersonal(path, description string) bool {
	words := wordsOf(path)
	joined := strings.Join(words, "")
	for i, word := range words {
		isName := strings.HasSuffix(strings.TrimSuffix(word, "s"), "name")
		if isName && !impersonalKinds.has(strings.TrimSuffix(word, "name")) && (i == 0 || !impersonalKinds.has(words[i-1])) {
			return true
		}
	}
	return personalWords.hasAny(words) || wordSet("by").ends(path) || personalDescription().MatchString(description) ||
		slices.ContainsFunc(personalStems, func(stem string) bool { return strings.Contains(joined, stem) })
}
